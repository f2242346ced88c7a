//go:build unix

package localexec

import (
	"os/exec"
	"syscall"
)

func shell() []string { return []string{"/bin/sh", "-c"} }

// isolate gives the command a process group, so that an interrupt ends its descendants too.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
