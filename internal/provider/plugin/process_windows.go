package plugin

import (
	"os"
	"os/exec"
	"syscall"
)

// startIsolated starts the command in a process group of its own, out of reach of Ctrl-C.
func startIsolated(cmd *exec.Cmd) (release func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	return func() {}, cmd.Start()
}

func killGroup(leader *os.Process) { _ = leader.Kill() }

func socketParent() string { return os.TempDir() }
