//go:build unix

package install

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// fileIdentity changes when a file is replaced or written, even if its modification time is put back.
func fileIdentity(path string) string {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return fmt.Sprint(stat.Ino, stat.Ctim.Nano(), err)
}
