//go:build unix

package plugin

import (
	"os"
	"path/filepath"
	"syscall"
)

func killGroup(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL)
	// The leader may have moved to another group.
	_ = leader.Kill()
}

// socketParent is where the directory for a provider's socket goes. A socket's
// path holds about 100 bytes, of which go-plugin adds 40.
func socketParent() string {
	if dir := os.TempDir(); filepath.IsAbs(dir) && len(dir) <= 60 {
		return dir
	}
	return "/tmp"
}
