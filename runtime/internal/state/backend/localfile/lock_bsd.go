//go:build unix && !linux

package localfile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lock uses flock, which on macOS and the BSDs excludes Terraform's fcntl lock too.
func lock(file *os.File) error {
	err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return errHeld
	}
	return err
}

func unlock(file *os.File) error { return unix.Flock(int(file.Fd()), unix.LOCK_UN) }

func (files) isLocked(file *os.File) (bool, error) {
	found := unix.Flock_t{Type: unix.F_WRLCK}
	err := unix.FcntlFlock(file.Fd(), unix.F_GETLK, &found)
	return err == nil && found.Type != unix.F_UNLCK, err
}
