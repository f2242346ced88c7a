package convert

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
)

// manifestFile lists what a conversion wrote, with a hash of each, so that the next replaces only what is still its own.
const manifestFile = ".corbel-convert.json"

// resolved makes a path absolute, and follows the links in as much of it as exists.
func resolved(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	if target, err := filepath.EvalSymlinks(absolute); !errors.Is(err, fs.ErrNotExist) {
		return target, err
	}
	parent, err := resolved(filepath.Dir(absolute))
	return filepath.Join(parent, filepath.Base(absolute)), err
}

func within(dir, other string) bool {
	relative, err := filepath.Rel(dir, other)
	return err == nil && filepath.IsLocal(relative)
}

// hashes lists the files below a directory, which need not exist.
func hashes(dir string, wanted func(name string) bool) (map[string]string, error) {
	found := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == "." && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir() || !wanted(name):
			return nil
		case !entry.Type().IsRegular():
			target, _ := os.Readlink(filepath.Join(dir, name)) // Anything else is nobody's own.
			found[name] = "link " + target
			return nil
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		if found[name] = fmt.Sprintf("%x", sha256.Sum256(content)); name == secretsFile {
			// The manifest may be committed, and a hash would let a weak secret be guessed.
			info, missing := entry.Info()
			if err = cmp.Or(err, missing); err == nil {
				found[name] = fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
			}
		}
		return err
	})
	return found, err
}

// ownFiles returns those that an earlier conversion left in out. It refuses if another would be replaced, or become part of the program.
func ownFiles(out string, staged map[string]string) (own []string, err error) {
	earlier := map[string]string{}
	if content, err := os.ReadFile(filepath.Join(out, manifestFile)); err == nil && json.Unmarshal(content, &earlier) != nil {
		return nil, inTheWay(out, []string{manifestFile})
	}
	places := map[string]bool{".": true}
	for name := range staged {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			places[dir] = true
		}
	}
	joins := func(name string) bool {
		return places[path.Dir(name)] && (strings.HasSuffix(name, ".go") || configurationFile.MatchString(name) || path.Base(name) == "go.mod")
	}
	present, err := hashes(out, func(name string) bool {
		return earlier[name] != "" || staged[name] != "" || places[name] || joins(name)
	})
	var foreign []string
	for _, name := range slices.Sorted(maps.Keys(present)) {
		switch {
		case present[name] == earlier[name]:
			own = append(own, name)
		case present[name] != staged[name] && (staged[name] != "" || places[name] || joins(name)):
			foreign = append(foreign, name)
		}
	}
	for name := range staged {
		if info, err := os.Lstat(filepath.Join(out, name)); err == nil && info.IsDir() {
			foreign = append(foreign, name)
		}
	}
	if foreign != nil {
		return nil, inTheWay(out, foreign)
	}
	return own, err
}

func inTheWay(out string, names []string) error {
	return diag.Errorf(diag.Pos{}, "%s holds files that corbel convert did not write, or that have changed since: %s", out, strings.Join(names, ", ")).
		Mend("Nothing was written. Move them, or choose another --out. To check a program that you have edited, pass --prove-only.")
}

// deliver moves the staged files to out.
func deliver(stage, out, source string) error {
	staged, err := hashes(stage, func(string) bool { return true })
	if err != nil {
		return err
	}
	for name := range staged {
		if within(source, filepath.Join(out, name)) {
			return diag.Errorf(diag.Pos{}, "%s would be written into %s, which corbel convert never changes", name, source).Mend("Choose an --out beside it.")
		}
	}
	own, err := ownFiles(out, staged)
	if err != nil {
		return err
	}
	manifest, err := json.MarshalIndent(staged, "", "  ")
	if err = cmp.Or(err, os.MkdirAll(out, 0o777)); err != nil {
		return err
	}
	for _, name := range own {
		err = cmp.Or(err, os.Remove(filepath.Join(out, name)))
	}
	err = cmp.Or(err, os.WriteFile(filepath.Join(out, manifestFile), append(manifest, '\n'), 0o666))
	for name := range staged {
		if to := filepath.Join(out, name); err == nil {
			err = cmp.Or(os.MkdirAll(filepath.Dir(to), 0o777), os.Rename(filepath.Join(stage, name), to))
		}
	}
	return err
}
