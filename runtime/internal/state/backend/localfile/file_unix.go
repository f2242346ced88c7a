//go:build unix

package localfile

import (
	"errors"
	"os"
	"syscall"
)

// open does not wait, as it otherwise would on a named pipe.
func open(path string, flag int) (*os.File, error) {
	return os.OpenFile(path, flag|syscall.O_NONBLOCK, 0o600)
}

func rename(from, to string) error { return os.Rename(from, to) }

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	// Some shared file systems cannot sync a directory.
	if err := dir.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// retire closes a state file that no longer has a name. A Terraform that waits
// for the lock has it open already, and would go on to apply against it and
// write its results into nothing. Spoiling the first byte makes it stop instead.
func retire(file *os.File) error {
	if info, err := file.Stat(); err == nil && info.Sys().(*syscall.Stat_t).Nlink == 0 {
		_, _ = file.WriteAt([]byte("!"), 0)
	}
	return file.Close()
}
