package program

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/corbel-iac/corbel/internal/atomicfile"
	"github.com/corbel-iac/corbel/internal/pack"
)

// Archive is a zip file that must be there before providers and file functions run.
type Archive struct {
	// Path is relative to the working directory, has slashes, and holds a hash of the Files.
	Path  string
	Files []pack.File
}

// Write makes the archive below dir, unless it is there already.
func (a Archive) Write(dir string) error {
	path := filepath.Join(dir, filepath.FromSlash(a.Path))
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	content, err := pack.Zip(a.Files)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err == nil {
		err = atomicfile.Write(path, content, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot write an archive: %w", err)
	}
	return nil
}
