package terminal

import "golang.org/x/sys/unix"

// waitsForTerminal reports whether a child is stopped.
func waitsForTerminal(pid int) bool {
	const stopped = 4 // SSTOP
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && info.Proc.P_stat == stopped
}
