// Package modules finds the files of Terraform modules that have been fetched. It never uses the network.
package modules

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
)

// Dir is where fetched packages lie, each under the Key of its call.
const Dir = ".terraform/modules"

// Call is a module block whose source is not a local path.
type Call struct {
	// Key is the names of the calls from the root to this one, joined by dots.
	Key string
	// Source and Version are as written. Version may be empty.
	Source, Version string
}

// Package is a tree of files that was fetched as a whole. Its modules call one another by local paths.
type Package struct {
	Files fs.FS
	// Root is where the files lie during a run, with slashes, relative to the working directory.
	Root string
	// Subdir is the directory in Files of the module that was called: "." for the top.
	Subdir string
	// Version is the one that a registry gave, or empty.
	Version string
}

// Join follows a local source from one directory of Files to another.
func (Package) Join(dir, source string) (string, error) {
	joined := path.Join(dir, filepath.ToSlash(source))
	if !fs.ValidPath(joined) {
		return "", fmt.Errorf("the path %q leads outside the package that was fetched", source)
	}
	return joined, nil
}

// Path spells a directory of Files as path.module does.
func (p Package) Path(dir string) string { return path.Join(p.Root, dir) }

// Locator finds the package of a call. Its errors have no position.
type Locator interface {
	Locate(Call) (Package, error)
}
