package terminal

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// childInfo is the start of a siginfo_t that tells of a child.
type childInfo struct {
	_              [3]int32
	_              [0]uintptr
	pid, _, signal int32
}

// waitsForTerminal reports whether a child is stopped, unless somebody did that on purpose. It reaps nothing.
func waitsForTerminal(pid int) bool {
	var info unix.Siginfo
	err := unix.Waitid(unix.P_PID, pid, &info, unix.WSTOPPED|unix.WNOHANG|unix.WNOWAIT, nil)
	child := (*childInfo)(unsafe.Pointer(&info))
	return err == nil && child.pid != 0 && unix.Signal(child.signal) != unix.SIGSTOP
}
