package plugin

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// startIsolated starts the command in a process group of its own, which the
// kernel kills when this program ends, however it ends.
//
// Pdeathsig covers only the child. For its descendants the child inherits the
// reading end of a pipe, set to send SIGKILL to the group when our end closes.
func startIsolated(cmd *exec.Cmd) (release func(), err error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd.ExtraFiles = []*os.File{theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		_ = ours.Close()
		return nil, err
	}
	// Sandboxes that emulate Linux may refuse these, which leaves Pdeathsig.
	_, _ = unix.FcntlInt(theirs.Fd(), unix.F_SETOWN, -cmd.Process.Pid)
	_, _ = unix.FcntlInt(theirs.Fd(), unix.F_SETSIG, int(unix.SIGKILL))
	_, _ = unix.FcntlInt(theirs.Fd(), unix.F_SETFL, unix.O_ASYNC)
	return func() { _ = ours.Close() }, nil
}
