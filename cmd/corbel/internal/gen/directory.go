package gen

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/corbel-iac/corbel/internal/atomicfile"
	"github.com/corbel-iac/corbel/internal/bindings"
)

// directory is the output directory as it was before this run.
type directory struct {
	path string
	// generated holds the files of an earlier run, by name.
	generated map[string][]byte
	// foreign holds the names of all other entries, by their lower case: some file systems ignore case.
	foreign map[string]string
	// earlierPackage is the package of the generated files, and usersPackage that of the others.
	earlierPackage, usersPackage string
	// documented is set when one of the user's files has the package comment.
	documented bool
}

// inspect refuses generated files unless they are from what fits.
func inspect(path string, fits func(from string) bool) (*directory, error) {
	d := &directory{path: path, generated: map[string][]byte{}, foreign: map[string]string{}}
	entries, err := os.ReadDir(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("--out must name a directory: %w", err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if entry.Type().IsRegular() && strings.HasSuffix(name, ".go") {
			if err := d.readGoFile(name, fits); err != nil {
				return nil, err
			}
		}
		if _, ours := d.generated[name]; !ours {
			d.foreign[strings.ToLower(name)] = name
		}
	}
	return d, nil
}

func (d *directory) readGoFile(name string, fits func(from string) bool) error {
	content, err := os.ReadFile(filepath.Join(d.path, name))
	if err != nil {
		return err
	}
	// A syntax error is the compiler's to report. The parser returns what it could read.
	parsed, _ := parser.ParseFile(token.NewFileSet(), name, content, parser.PackageClauseOnly|parser.ParseComments)
	firstLine, _, _ := bytes.Cut(content, []byte("\n"))
	from, marked := strings.CutPrefix(strings.Trim(string(firstLine), "\ufeff\r"), headerStart)
	if marked && strings.HasSuffix(name, fileSuffix) {
		from = strings.TrimSuffix(from, headerEnd)
		if !fits(from) {
			return fmt.Errorf("%s holds the bindings of %s: give each provider and module a directory of its own", d.path, from)
		}
		d.generated[name] = content
		d.earlierPackage = cmp.Or(d.earlierPackage, parsed.Name.Name)
		return nil
	}
	if built, _ := build.Default.MatchFile(d.path, name); built && !strings.HasSuffix(name, "_test.go") {
		d.usersPackage = cmp.Or(d.usersPackage, parsed.Name.Name)
		d.documented = d.documented || parsed.Doc != nil
	}
	return nil
}

// packageName is the name asked for, or else the package already there, or else the directory's name.
func (d *directory) packageName(asked, providerType string) (string, error) {
	switch {
	case asked != "" && (!token.IsIdentifier(asked) || asked == "_"):
		return "", fmt.Errorf("--package %q is not a name for a Go package", asked)
	case asked != "" && d.usersPackage != "" && asked != d.usersPackage:
		return "", fmt.Errorf("--package is %s, but %s already holds package %s", asked, d.path, d.usersPackage)
	}
	absolute, err := filepath.Abs(d.path)
	return cmp.Or(asked, d.usersPackage, d.earlierPackage,
		bindings.PackageName(filepath.Base(absolute)), bindings.PackageName(providerType), "provider"), err
}

// replace writes the files and removes the generated ones that are not among them.
func (d *directory) replace(files []file) (removed int, err error) {
	var changed []file
	for _, f := range files {
		if other, taken := d.foreign[f.name]; taken {
			return 0, fmt.Errorf("%s is in the way, and corbel gen did not write it: move it, or choose another --out",
				filepath.Join(d.path, other))
		}
		if !bytes.Equal(d.generated[f.name], f.source) {
			changed = append(changed, f)
		}
		delete(d.generated, f.name)
	}
	if err := d.install(changed); err != nil {
		return 0, err
	}
	for name := range d.generated {
		if err := os.Remove(filepath.Join(d.path, name)); err != nil {
			return removed, err
		}
		removed++
	}
	return removed, nil
}

// install writes all files aside before it renames any, so that a full disk leaves the package as it was.
func (d *directory) install(files []file) error {
	var batch atomicfile.Batch
	defer batch.Discard()
	if err := batch.MakeDir(d.path); err != nil {
		return err
	}
	for _, f := range files {
		if err := batch.Add(filepath.Join(d.path, f.name), f.source, 0o666); err != nil {
			return err
		}
	}
	return batch.Commit()
}
