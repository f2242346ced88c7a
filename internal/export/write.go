package export

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/atomicfile"
)

// WriteDir makes dir hold the files, and none from an earlier export. Whatever
// can fail is done before the first file is replaced.
func (r *Result) WriteDir(dir string) error {
	if dir == "" {
		return errors.New("name a directory for the export")
	}
	earlier := map[string]bool{}
	err := errors.Join(findExported(dir, ".", earlier), findCopied(dir, earlier))
	var files map[string]content
	if err == nil {
		files, err = r.contents(dir, earlier)
	}
	if err != nil {
		return fmt.Errorf("cannot export to %s: %w", dir, err)
	}
	var batch atomicfile.Batch
	defer batch.Discard()
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if err := stage(&batch, filepath.Join(dir, file), files[file], earlier[file]); err != nil {
			return fmt.Errorf("cannot export to %s: %w", dir, err)
		}
		delete(earlier, file)
	}
	for _, archive := range r.archives {
		if err := archive.Write(dir); err != nil {
			return err
		}
	}
	if err := batch.Commit(); err != nil {
		return err
	}
	return removeStale(dir, earlier)
}

// findExported collects the files that an export wrote for a module and those below it.
func findExported(root, module string, found map[string]bool) error {
	entries, err := readDirIfAny(filepath.Join(root, module))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		file := path.Join(module, entry.Name())
		switch {
		case entry.Type().IsRegular() && isExportName(entry.Name()):
			start, err := opening(filepath.Join(root, file), len(header(file)))
			if err != nil {
				return err
			}
			if strings.HasPrefix(start, header(file)) {
				found[file] = true
			}
		case entry.Name() == modulesDir:
			if err := findExportedModules(root, file, found); err != nil {
				return err
			}
		}
	}
	return nil
}

func findExportedModules(root, parent string, found map[string]bool) error {
	children, err := readDirIfAny(filepath.Join(root, parent))
	for _, child := range children {
		if err == nil && child.IsDir() {
			err = findExported(root, path.Join(parent, child.Name()), found)
		}
	}
	return err
}

func readDirIfAny(dir string) ([]fs.DirEntry, error) {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	return os.ReadDir(dir)
}

func removeStale(root string, stale map[string]bool) error {
	for file := range stale {
		if err := os.Remove(filepath.Join(root, file)); err != nil {
			return err
		}
		// Removing a directory fails while anything is left in it, as it should.
		dir := path.Dir(file)
		for dir != "." && isDir(filepath.Join(root, dir)) && os.Remove(filepath.Join(root, dir)) == nil {
			dir = path.Dir(dir)
		}
	}
	return nil
}

// isDir is false for a link to a directory.
func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// stage adds content for target, which may exist only if an export wrote it.
func stage(batch *atomicfile.Batch, target string, c content, exported bool) error {
	if exported {
		if old, err := os.ReadFile(target); err != nil || string(old) == c.text {
			return err
		}
	} else if _, err := os.Lstat(target); err == nil {
		return fmt.Errorf("%s was not written by Corbel: move it away, or export to another directory", target)
	}
	if err := batch.MakeDir(filepath.Dir(target)); err != nil {
		return err
	}
	return batch.Add(target, []byte(c.text), c.mode)
}
