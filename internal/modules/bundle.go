package modules

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/corbel-iac/corbel/internal/pack"
)

// Bundle is the packages that a generated Go package embeds: its module's, and those of all that it calls.
// The keys of its records start below the module's own call, whose key is empty. It is safe for concurrent use.
type Bundle struct {
	records Records
	archive *zip.Reader
	// trees is by checksum.
	trees map[string]func() (Tree, error)
}

// folder is where a package lies in a bundle's archive. Calls of one package share it.
func folder(checksum string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(checksum))) }

// Pack returns the archive of a bundle.
func Pack(trees []Tree) ([]byte, error) {
	var files []pack.File
	packed := map[string]bool{}
	for _, tree := range trees {
		if dir := folder(tree.Checksum()); !packed[dir] {
			packed[dir] = true
			for _, file := range tree {
				file.Name = path.Join(dir, file.Name)
				files = append(files, file)
			}
		}
	}
	return pack.Zip(files)
}

// OpenBundle reads the records and the archive that Pack made. Both are empty if nothing was fetched.
func OpenBundle(manifest, archive string) (b *Bundle, err error) {
	b = &Bundle{trees: map[string]func() (Tree, error){}}
	if manifest == "" {
		return b, nil
	}
	if b.records, err = parseRecords(manifest); err != nil {
		return nil, err
	}
	if b.archive, err = zip.NewReader(strings.NewReader(archive), int64(len(archive))); err != nil {
		return nil, err
	}
	for _, record := range b.records {
		b.trees[record.Checksum] = sync.OnceValues(func() (Tree, error) { return b.read(record.Checksum) })
	}
	return b, nil
}

// Source is that of the module itself, unless that is local.
func (b *Bundle) Source() Record { return b.records[""] }

func (b *Bundle) read(checksum string) (Tree, error) {
	files, err := fs.Sub(b.archive, folder(checksum))
	if err != nil {
		return nil, err
	}
	tree, err := readTree(files)
	if err != nil || tree.Checksum() != checksum {
		return nil, errors.New("its embedded files do not match their checksum")
	}
	return tree, nil
}

// Locate finds the package of a call below the module's own, whose key is top, and verifies it.
func (b *Bundle) Locate(top string, call Call) (Package, Copy, error) {
	source, versions, err := call.Parse()
	if err != nil {
		return Package{}, Copy{}, err
	}
	record := b.records[Below(top, call.Key)]
	if recorded, _ := ParseSource(record.Source); !record.Serves(source, versions) || recorded.Subdir != source.Subdir {
		return Package{}, Copy{}, fmt.Errorf("it does not hold %s as this call needs it", source.Package())
	}
	tree, err := b.trees[record.Checksum]()
	if err != nil {
		return Package{}, Copy{}, err
	}
	files, err := fs.Sub(b.archive, folder(record.Checksum))
	root := path.Join(Dir, call.Key)
	return Package{Files: files, Root: root, Subdir: record.Dir, Version: record.Version}, Copy{root, tree}, err
}

// Below makes a key relative to that of a call above it.
func Below(top, key string) string { return strings.TrimPrefix(strings.TrimPrefix(key, top), ".") }

// Copy is an embedded package that must be on disk before providers, commands and file functions run.
type Copy struct {
	// Root is as in Package.
	Root string
	Tree Tree
}

// Write puts the copy below a working directory, unless it is there already, perhaps with files that the module has added.
func (c Copy) Write(dir string) error {
	root := filepath.Join(dir, filepath.FromSlash(c.Root))
	differs := func(file pack.File) bool {
		content, err := os.ReadFile(filepath.Join(root, filepath.FromSlash(file.Name)))
		return err != nil || !bytes.Equal(content, file.Content)
	}
	// A version that only removes a file must not find it there.
	stamp := pack.File{Name: "../." + path.Base(c.Root) + ".checksum", Content: []byte(c.Tree.Checksum())}
	if !differs(stamp) && !slices.ContainsFunc(c.Tree, differs) {
		return nil
	}
	err := c.Tree.Write(root)
	if err == nil {
		err = os.WriteFile(filepath.Join(root, stamp.Name), stamp.Content, 0o666)
	}
	if err != nil {
		return fmt.Errorf("cannot unpack a module: %w", err)
	}
	return nil
}
