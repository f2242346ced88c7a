package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/program"
)

// manifestFile lists the copies that an export has made, which cannot say so in a header.
const manifestFile = ".corbel-copies.json"

// findCopied adds the copies of an earlier export to found.
func findCopied(dir string, found map[string]bool) error {
	text, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var files []string
	if err == nil {
		err = json.Unmarshal(text, &files)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", manifestFile, err)
	}
	for _, file := range append(files, manifestFile) {
		if info, err := os.Lstat(filepath.Join(dir, file)); err == nil && filepath.IsLocal(file) && info.Mode().IsRegular() {
			found[file] = true
		}
	}
	return nil
}

type content struct {
	text string
	mode fs.FileMode
}

// contents gives all that an export to dir writes. It leaves out a copy whose place is that of its original.
func (r *Result) contents(dir string, earlier map[string]bool) (map[string]content, error) {
	all, origins := map[string]content{}, map[string]string{}
	for file, origin := range r.reads {
		if err := gatherRead(file, origin, all, origins); err != nil {
			return nil, err
		}
	}
	included := map[string]bool{}
	for file, origin := range r.Origins {
		included[path.Dir(file)] = included[path.Dir(file)] || sameFile(path.Dir(origin), filepath.Join(dir, path.Dir(file)))
	}
	for file, text := range r.Files {
		if included[path.Dir(file)] && r.Origins[file] == "" {
			text += "\n" + program.NotIncluded + "\n"
		}
		all[file], origins[file] = content{text, 0o666}, r.Origins[file]
	}
	var copies []string
	for file, origin := range origins {
		if sameFile(origin, filepath.Join(dir, file)) {
			delete(all, file)
			delete(earlier, file)
		} else if origin != "" || path.Base(file) == program.PinsFile {
			copies = append(copies, file)
		}
	}
	if copies != nil {
		slices.Sort(copies)
		var list bytes.Buffer
		if err := json.NewEncoder(&list).Encode(copies); err != nil {
			return nil, err
		}
		all[manifestFile] = content{list.String(), 0o666}
	}
	return all, nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// gatherRead adds a file or a directory, if it exists. Hidden files, states, variable files and other exports stay behind.
func gatherRead(file, origin string, all map[string]content, origins map[string]string) error {
	if _, err := os.Stat(origin); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return fs.WalkDir(os.DirFS(path.Dir(origin)), path.Base(origin), func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		below, from := strings.TrimPrefix(name, path.Base(origin)), path.Join(path.Dir(origin), name)
		_, noExport := os.Stat(path.Join(from, manifestFile))
		if below != "" && (strings.HasPrefix(entry.Name(), ".") || strings.Contains(entry.Name(), ".tfstate") || strings.Contains(entry.Name(), ".tfvars") ||
			entry.Name() == program.PinsFile || noExport == nil) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if info, missing := os.Stat(from); missing == nil && info.Mode().IsRegular() {
			var text []byte
			text, err = os.ReadFile(from)
			all[file+below], origins[file+below] = content{string(text), info.Mode().Perm()}, from
		}
		return err
	})
}
