package localfile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lock excludes Terraform's fcntl lock, but belongs to this open file and not to the whole process.
func lock(file *os.File) error {
	err := unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		return errHeld
	}
	return err
}

func unlock(file *os.File) error {
	return unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_UNLCK})
}

func (files) isLocked(file *os.File) (bool, error) {
	found := unix.Flock_t{Type: unix.F_WRLCK}
	err := unix.FcntlFlock(file.Fd(), unix.F_OFD_GETLK, &found)
	return err == nil && found.Type != unix.F_UNLCK, err
}
