package localfile

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// open goes through os.Root, whose files can be renamed and removed while they are open.
func open(path string, flag int) (*os.File, error) {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(filepath.Base(path), flag, 0o600)
	// Terraform opens the state without sharing it.
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil, errHeld
	}
	return file, err
}

// rename moves a file within its directory.
func rename(from, to string) error {
	root, err := os.OpenRoot(filepath.Dir(to))
	if err != nil {
		return err
	}
	defer root.Close()
	return root.Rename(filepath.Base(from), filepath.Base(to))
}

// syncDir has nothing to do: Windows cannot sync a directory.
func syncDir(string) error { return nil }

func retire(file *os.File) error { return file.Close() }

// lock takes one byte far past the end, inside Terraform's range, because a locked byte cannot be read.
func lock(file *os.File) error {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return errHeld
	}
	return err
}

// unlock leaves the work to Close: no child inherits the handle.
func unlock(*os.File) error { return nil }

// isLocked goes by the lock's description, which a dead holder leaves behind, since Windows tells only whoever tries the lock.
func (f files) isLocked(*os.File) (bool, error) {
	_, err := os.Stat(f.info())
	return err == nil, unlessMissing(err)
}
