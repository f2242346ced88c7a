// Package modules finds the files of Terraform modules that have been fetched. It never uses the network.
package modules

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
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

// Locator finds the package of a call. Its errors have no position.
type Locator interface {
	Locate(Call) (Package, error)
}

// KeyOf is the Key of a module's call.
func KeyOf(call addrs.Call) string {
	var names []string
	for _, step := range call.Unkeyed().Steps() {
		names = append(names, step.Name)
	}
	return strings.Join(names, ".")
}

// GoRoot is the nearest directory with a go.mod at or above an absolute path, or empty.
func GoRoot(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		} else if dir == filepath.Dir(dir) {
			return ""
		}
	}
}
