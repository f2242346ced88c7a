package modules

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/pack"
)

// The limits on a package, packed or unpacked.
const (
	MaxBytes   = 256 << 20
	MaxEntries = 20_000
)

// Budget counts a package against the limits. The zero value is unspent.
type Budget struct{ bytes, entries int64 }

// Spend adds a file, a directory or a link.
func (b *Budget) Spend(size int64) error {
	if b.entries++; b.entries > MaxEntries {
		return fmt.Errorf("it holds more than the limit of %d files", MaxEntries)
	}
	if size < 0 || size > MaxBytes-b.bytes {
		return fmt.Errorf("it unpacks to more than the limit of %d MiB", MaxBytes>>20)
	}
	b.bytes += size
	return nil
}

// Tree is the files of a package, sorted by name.
type Tree []pack.File

// ReadTree reads all but git's own files. A link becomes a copy of what it leads to, which must be in dir.
func ReadTree(dir string) (Tree, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return readTree(root.FS())
}

func readTree(files fs.FS) (Tree, error) {
	r := treeReader{files: files}
	if err := r.directory("."); err != nil {
		return nil, err
	}
	slices.SortFunc(r.tree, func(a, b pack.File) int { return strings.Compare(a.Name, b.Name) })
	return r.tree, nil
}

type treeReader struct {
	files  fs.FS
	tree   Tree
	budget Budget
}

func (r *treeReader) directory(dir string) error {
	entries, err := fs.ReadDir(r.files, dir)
	for _, entry := range entries {
		if err == nil && entry.Name() != ".git" {
			err = r.entry(path.Join(dir, entry.Name()))
		}
	}
	return err
}

func (r *treeReader) entry(name string) error {
	info, err := fs.Stat(r.files, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil // A link that leads nowhere.
	case err != nil:
		return fmt.Errorf("the link %q leads outside the package, or in a circle", name)
	case info.IsDir():
		if err := r.budget.Spend(0); err != nil {
			return err
		}
		return r.directory(name)
	case !info.Mode().IsRegular() || strings.ContainsAny(name, "\\\n"):
		return fmt.Errorf("%q cannot be a file of a package", name)
	}
	if err := r.budget.Spend(info.Size()); err != nil {
		return err
	}
	content, err := fs.ReadFile(r.files, name)
	r.tree = append(r.tree, pack.File{Name: name, Content: content, Executable: info.Mode()&0o111 != 0})
	return err
}

// Checksum covers the names and contents, as "h1:" does for providers.
func (t Tree) Checksum() string {
	sum := sha256.New()
	for _, file := range t {
		fmt.Fprintf(sum, "%x  %s\n", sha256.Sum256(file.Content), file.Name)
	}
	return "h1:" + base64.StdEncoding.EncodeToString(sum.Sum(nil))
}

// Write replaces dir with the tree. A failure to write the files leaves it as it was.
func (t Tree) Write(dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return err
	}
	stage, err := os.MkdirTemp(filepath.Dir(dir), ".corbel-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	next := filepath.Join(stage, "next")
	for _, file := range t {
		target, mode := filepath.Join(next, filepath.FromSlash(file.Name)), fs.FileMode(0o666)
		if file.Executable {
			mode = 0o777
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o777), os.WriteFile(target, file.Content, mode)); err != nil {
			return err
		}
	}
	if err := os.Rename(dir, filepath.Join(stage, "old")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(next, dir)
}
