package lab

import (
	"io/fs"
	"os"
	"path/filepath"
)

// OpenTofuMirror returns the providers of [Mirror] under OpenTofu's host, where it looks for a source that names none.
func OpenTofuMirror(t T) string {
	t.Helper()
	mirror, from := tempDir(t), filepath.Join(Mirror(t), "registry.terraform.io")
	// OpenTofu follows a link only where it expects a package.
	packages, err := fs.Glob(os.DirFS(from), "*/*/*/*")
	check(t, err)
	for _, name := range packages {
		link := filepath.Join(mirror, "registry.opentofu.org", name)
		check(t, os.MkdirAll(filepath.Dir(link), 0o700))
		check(t, os.Symlink(filepath.Join(from, name), link))
	}
	return mirror
}
