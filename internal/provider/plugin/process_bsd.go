//go:build unix && !linux

package plugin

import (
	"os/exec"
	"syscall"
)

// startIsolated starts the command in a process group of its own, out of reach of Ctrl-C.
func startIsolated(cmd *exec.Cmd) (release func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return func() {}, cmd.Start()
}
