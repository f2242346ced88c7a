package convert

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider/install"
)

// secretsFile sets the variables that secret literals have become. The module's .gitignore covers its name.
const secretsFile = "secrets_from_hcl.auto.tfvars"

var (
	configurationFile = regexp.MustCompile(`\.(tf|tofu)(\.json)?$`)
	variableFile      = regexp.MustCompile(`\.tfvars(\.json)?$`)
	// neverCopied matches states, plans, and what tools keep for themselves.
	neverCopied = regexp.MustCompile(`\.tfstate(\.|$)|^\.terraform$|^\.git$|(^|\.)tfplan$|^\.env(rc)?$|^\.terragrunt-cache$`)
)

// assets takes along the files that the program reads. Relative paths must lead to the same content, and keep their spelling.
type assets struct {
	*draft
	stage string
	// ignored lists what version control should not take.
	ignored []string
}

func (d *draft) copyAssets(stage string) error {
	a := &assets{draft: d, stage: stage}
	wanted, err := a.variableFiles()
	problems := []error{err}
	for _, name := range []string{install.LockFileName, ".terraform/environment"} {
		if _, err := os.Stat(filepath.Join(d.Origin.Source, name)); err == nil {
			problems = append(problems, a.copyFile(name))
		}
	}
	for _, dir := range d.directories {
		if dir.kept == remote {
			continue
		}
		if dir.kept != "" {
			problems = append(problems, a.copyModule(dir))
		}
		for _, u := range dir.units {
			wanted = append(wanted, d.paths(u)...)
			d.noteKeptSecret(dir, u)
		}
	}
	slices.Sort(wanted)
	for _, name := range slices.Compact(wanted) {
		problems = append(problems, a.copyTree(name))
	}
	if len(d.moved) > 0 {
		file := hclwrite.NewEmptyFile()
		for _, name := range slices.Sorted(maps.Keys(d.moved)) {
			file.Body().SetAttributeValue(name, d.moved[name])
		}
		problems = append(problems, os.WriteFile(filepath.Join(stage, secretsFile), file.Bytes(), 0o600))
		d.notes = append(d.notes, Note{Text: "the secrets that the HCL spelled out are variables now, set in " + secretsFile + ", which git ignores"})
	}
	return errors.Join(append(problems, a.ignore())...)
}

// outside refuses a path that leaves the source, unless it leads to the same place from the program.
func (a *assets) outside(name string) error {
	if filepath.Join(a.Origin.Source, name) == filepath.Join(a.out, name) {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "the configuration uses %s, and from %s that path leads elsewhere", name, a.out).
		Mend("Choose an --out beside %s.", a.Origin.Source)
}

func (a *assets) copyModule(dir *directory) error {
	if !filepath.IsLocal(dir.Source.Dir) {
		return a.outside(dir.Source.Dir)
	}
	var problems []error
	for _, text := range dir.Source.Texts {
		problems = append(problems, a.copyFile(path.Join(dir.Source.Dir, text.Name)))
	}
	return errors.Join(problems...)
}

// copyTree copies a file or a directory if it is there, but for the configuration itself.
func (a *assets) copyTree(name string) error {
	if name = path.Clean(name); !filepath.IsLocal(name) {
		if _, err := os.Stat(filepath.Join(a.Origin.Source, name)); err != nil {
			return nil //nolint:nilerr // It is not a path after all.
		}
		return a.outside(name)
	}
	loaded := func(dir string) bool {
		return slices.ContainsFunc(a.directories, func(d *directory) bool { return d.source().Dir == dir })
	}
	return fs.WalkDir(os.DirFS(a.Origin.Source), name, func(file string, entry fs.DirEntry, err error) error {
		switch base := path.Base(file); {
		case err != nil && file == name:
			return nil // It is not a path after all, or the run makes it.
		case err != nil:
			return err
		case neverCopied.MatchString(base) && file != name && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() || neverCopied.MatchString(base) || variableFile.MatchString(base):
			return nil
		case loaded(path.Dir(file)) && (configurationFile.MatchString(base) || strings.HasSuffix(base, ".go") || base == "go.mod" || base == "go.sum" || base == ".gitignore"):
			return nil
		default:
			return a.copyFile(file)
		}
	})
}

// copyFile keeps the mode. What only its owner may read stays out of version control.
func (a *assets) copyFile(name string) error {
	from, to := filepath.Join(a.Origin.Source, name), filepath.Join(a.stage, name)
	info, err := os.Stat(from)
	if _, present := os.Lstat(to); present == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return a.link(name)
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if info.Mode().Perm()&0o044 == 0 && !configurationFile.MatchString(name) && name != install.LockFileName {
		a.ignored = append(a.ignored, name)
	}
	return cmp.Or(os.WriteFile(to, content, 0o600), os.Chmod(to, info.Mode().Perm()))
}

func (a *assets) link(name string) error {
	to := filepath.Join(a.stage, name)
	target, err := filepath.Rel(filepath.Dir(to), filepath.Join(a.Origin.Source, name))
	return cmp.Or(err, os.MkdirAll(filepath.Dir(to), 0o777), os.Symlink(target, to))
}

// ignore adds to the module's .gitignore what the source's had, and the copies that are private.
func (a *assets) ignore() error {
	own, err := os.ReadFile(filepath.Join(a.stage, ".gitignore"))
	if theirs, missing := os.ReadFile(filepath.Join(a.Origin.Source, ".gitignore")); missing == nil {
		own = append(append(own, '\n'), theirs...)
	}
	for _, name := range a.ignored {
		own = append(own, "\n/"+name...)
	}
	return cmp.Or(err, os.WriteFile(filepath.Join(a.stage, ".gitignore"), append(bytes.TrimRight(own, "\n"), '\n'), 0o666))
}
