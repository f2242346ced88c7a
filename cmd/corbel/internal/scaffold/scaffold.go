// Package scaffold makes a new module with a program and a test. It needs no
// network: the module takes its requirements and checksums from Corbel's own.
package scaffold

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/module"

	"github.com/corbel-iac/corbel/internal/gitignore"
)

// starter is a package of this module too, so that it is compiled and tested.
//
//go:embed starter/*.go
var starter embed.FS

type file struct {
	name    string
	content []byte
}

// Module is what Write made.
type Module struct {
	Path string
	// Stack names a file of an existing stack. The module then has no program, since any
	// that does not declare that stack's objects would destroy them.
	Stack string
}

// Write makes dir a module that uses corbel. Its path defaults to one made of dir's name.
// It replaces no file, and on failure leaves none behind.
func Write(dir, modulePath string, corbel Corbel) (made Module, err error) {
	if made.Path, err = ModulePath(dir, modulePath); err != nil {
		return made, err
	}
	if made.Stack, err = survey(dir); err != nil {
		return made, err
	}
	files, err := corbel.moduleFiles(made.Path)
	if err != nil {
		return made, err
	}
	if made.Stack == "" {
		for _, name := range []string{"main.go", "main_test.go"} {
			content, err := starter.ReadFile("starter/" + name)
			if err != nil {
				return made, err
			}
			files = append(files, file{name, content})
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return made, err
	}
	return made, writeAll(dir, files)
}

// WriteModule makes dir, which must not exist, a module that uses corbel and has no code yet.
func WriteModule(dir, modulePath string, corbel Corbel) error {
	files, err := corbel.moduleFiles(modulePath)
	if err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	return writeAll(dir, files)
}

var unfitForPath = regexp.MustCompile(`[^a-z0-9]+`)

// ModulePath checks the one that is asked for. Without one, it puts a host before the directory's name, which alone could be a standard package's.
func ModulePath(dir, asked string) (string, error) {
	if asked != "" {
		if asked == corbelModule {
			return "", fmt.Errorf("--module %s is Corbel itself: choose a path such as example.com/shop", asked)
		}
		if err := module.CheckImportPath(asked); err != nil {
			return "", fmt.Errorf("--module takes a path such as example.com/shop: %w", err)
		}
		return asked, nil
	}
	absolute, err := filepath.Abs(dir)
	path := "example.com/" + strings.Trim(unfitForPath.ReplaceAllString(strings.ToLower(filepath.Base(absolute)), "-"), "-")
	if module.CheckPath(path) != nil {
		path = "example.com/stack"
	}
	return path, err
}

func writeAll(dir string, files []file) error {
	for i, f := range files {
		if err := os.WriteFile(filepath.Join(dir, f.name), f.content, 0o666); err != nil {
			removeAll(dir, files[:i+1])
			return err
		}
	}
	if err := gitignore.Start(dir); err != nil {
		removeAll(dir, files)
		return err
	}
	return nil
}

func removeAll(dir string, files []file) {
	for _, f := range files {
		_ = os.Remove(filepath.Join(dir, f.name)) // the error that led here is the one to report
	}
}
