// Package fetch gets the packages of Terraform modules from registries, git and archives, and pins them by checksum.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/modules"
	"github.com/corbel-iac/corbel/internal/provider/install"
)

// maxPointers limits how many servers may each name another.
const maxPointers = 5

// Options say how to fetch.
type Options struct {
	// Web gives the environment, the transport and the listener.
	Web install.Options
	// Pins holds what was fetched before, and PinFile says where.
	Pins    modules.Records
	PinFile string
	// Upgrade takes the newest versions that are allowed, and what git and archives hold now.
	Upgrade bool
}

// Fetched is the package of one call.
type Fetched struct {
	// Record has no credentials, and its Dir is the module's directory in Tree.
	modules.Record
	Tree modules.Tree
}

// Fetcher is a modules.Locator that puts each package in a temporary directory. It is not for concurrent use.
type Fetcher struct {
	// Fetched holds the packages so far, by the keys of their calls.
	Fetched map[string]Fetched

	ctx     context.Context
	options Options
	stage   string
	// downloads spares a second call of one package its download.
	downloads map[[2]string]download
}

type download struct {
	dir, subdir, version string
	tree                 modules.Tree
}

// New returns a fetcher that works while ctx lasts. Close it when done.
func New(ctx context.Context, options Options) *Fetcher {
	return &Fetcher{Fetched: map[string]Fetched{}, ctx: ctx, options: options, downloads: map[[2]string]download{}}
}

// Close removes the temporary files.
func (f *Fetcher) Close() { _ = os.RemoveAll(f.stage) }

// Locate implements modules.Locator.
func (f *Fetcher) Locate(call modules.Call) (modules.Package, error) {
	source, versions, err := call.Parse()
	if err != nil {
		return modules.Package{}, err
	}
	if pin := f.options.Pins[call.Key]; !f.options.Upgrade && pin.Version != "" && pin.Serves(source, versions) {
		_, versions, _ = modules.Call{Source: call.Source, Version: pin.Version}.Parse()
	}
	d, err := f.download(source, versions)
	var subdir string
	if err == nil {
		subdir, err = findDir(d.dir, path.Join(d.subdir, source.Subdir))
	}
	if err != nil {
		problem := diag.FromError(err)[0]
		problem.Summary = fmt.Sprintf("cannot fetch %s: %s", source.Package(), problem.Summary)
		return modules.Package{}, problem
	}
	record := modules.Record{Key: call.Key, Source: source.Public().String(), Version: d.version, Dir: subdir, Checksum: d.tree.Checksum()}
	if err := f.verify(source, record); err != nil {
		return modules.Package{}, err
	}
	f.Fetched[call.Key] = Fetched{record, d.tree}
	return modules.Package{Files: os.DirFS(d.dir), Root: path.Join(modules.Dir, call.Key), Subdir: subdir, Version: d.version}, nil
}

// verify looks at the pins of all calls, so that renaming one does not lift its pin.
func (f *Fetcher) verify(source modules.Source, got modules.Record) error {
	mend := "If you trust what it holds now, run again with --upgrade."
	if source.Kind == modules.Registry {
		mend = fmt.Sprintf("A published version should never change. If you trust what it holds now, delete its entry in %s.", f.options.PinFile)
	} else if f.options.Upgrade {
		return nil
	}
	for _, pin := range f.options.Pins {
		if pin.Checksum != "" && pin.Checksum != got.Checksum && pin.Version == got.Version && pin.Of(source) {
			return diag.Errorf(diag.Pos{}, "%s has changed since it was pinned, so it was not used", strings.TrimSpace(source.Package()+" "+got.Version)).
				Mend("Its checksum is %s,\nbut %s has %s.\n%s", got.Checksum, f.options.PinFile, pin.Checksum, mend)
		}
	}
	return nil
}

func (f *Fetcher) download(source modules.Source, versions modules.Versions) (d download, err error) {
	key := [2]string{source.URL.String(), versions.String()}
	if known, ok := f.downloads[key]; ok {
		return known, nil
	}
	web, err := install.NewModuleWeb(source.Package(), f.options.Web)
	if err != nil {
		return d, err
	}
	defer web.Close()
	source.Subdir = "."
	if source.Kind == modules.Registry {
		if source, d.version, err = f.resolve(web, source, versions); err != nil {
			return d, err
		}
	}
	if source, err = f.follow(web, source); err != nil {
		return d, err
	}
	if d.dir, err = f.newDir(); err != nil {
		return d, err
	}
	if d.subdir = source.Subdir; source.Kind == modules.Git {
		err = clone(f.ctx, source.URL, d.dir, f.options.Web.Environ)
	} else {
		err = getArchive(f.ctx, web, source.URL, d.dir)
	}
	if err == nil {
		d.tree, err = modules.ReadTree(d.dir)
	}
	if err == nil {
		f.downloads[key] = d
	}
	return d, err
}

func (f *Fetcher) newDir() (dir string, err error) {
	if f.stage == "" {
		if f.stage, err = os.MkdirTemp("", "corbel-modules-"); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(f.stage, "")
}

// resolve asks a registry for the newest version that is allowed, and for where that is.
func (f *Fetcher) resolve(web install.ModuleWeb, source modules.Source, versions modules.Versions) (modules.Source, string, error) {
	listing, err := web.List(f.ctx, source.URL.Host, source.URL.Path)
	if err != nil {
		return source, "", err
	}
	version, found := versions.Newest(listing.Versions)
	if !found {
		newest, _ := modules.Versions{}.Newest(listing.Versions)
		return source, "", fmt.Errorf("no version matches %q; the newest release is %s", versions, cmp.Or(newest, "yet to come"))
	}
	pointer, err := listing.Locate(f.ctx, version)
	if err == nil {
		source, err = pointedAt(pointer, ".")
	}
	return source, strings.TrimPrefix(version, "v"), err
}

// follow goes from page to page until the source is a repository or an archive.
func (f *Fetcher) follow(web install.ModuleWeb, source modules.Source) (modules.Source, error) {
	for range maxPointers {
		if source.Kind == modules.Git || archiveFormat(source.URL) != "" {
			return source, nil
		}
		pointer, err := web.Follow(f.ctx, source.URL)
		if err == nil {
			source, err = pointedAt(pointer, source.Subdir)
		}
		if err != nil {
			return source, err
		}
	}
	return source, fmt.Errorf("stopped after %d servers that each named another", maxPointers)
}

// pointedAt keeps a server from naming this machine's files, or a way that is less safe than its own.
func pointedAt(pointer install.Pointer, subdir string) (modules.Source, error) {
	source, err := modules.ParseSource(pointer.Source)
	switch {
	case err != nil:
		return source, fmt.Errorf("%s names a source that cannot be used: %w", pointer.From.Host, err)
	case source.Kind == modules.Registry || source.URL.Scheme == "file":
		return source, fmt.Errorf("%s names %s, which is not a remote repository or archive", pointer.From.Host, source.Package())
	case pointer.From.Scheme == "https" && !slices.Contains([]string{"https", "ssh"}, source.URL.Scheme):
		return source, fmt.Errorf("%s names %s, which is not encrypted", pointer.From.Host, source.Package())
	}
	return source.Within(subdir)
}

// findDir expands the * that stands for an archive's top directory.
func findDir(root, pattern string) (string, error) {
	files := os.DirFS(root)
	matches, _ := fs.Glob(files, pattern)
	matches = slices.DeleteFunc(matches, func(name string) bool {
		info, err := fs.Stat(files, name)
		return err != nil || !info.IsDir()
	})
	switch len(matches) {
	case 0:
		return "", fmt.Errorf("it has no directory %q", pattern)
	case 1:
		return matches[0], nil
	default:
		return "", errors.New("several of its directories match " + pattern)
	}
}
