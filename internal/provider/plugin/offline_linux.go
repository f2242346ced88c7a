package plugin

import (
	"fmt"
	"os/exec"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// cutOff keeps the calling thread, and every process that it starts, from connecting to anything and from
// making any socket but one to listen on a file. It needs no privilege, and cannot be undone, so the thread must end.
func cutOff(*exec.Cmd) error {
	arch, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return fmt.Errorf("a provider cannot be cut off from the network on %s", runtime.GOARCH)
	}
	// These are offsets in the kernel's seccomp_data.
	const call, architecture, firstArgument = 0, 4, 16
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skip := func(value uint32, ifEqual, otherwise uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: ifEqual, Jf: otherwise}
	}
	filter := []unix.SockFilter{
		load(architecture), skip(arch, 0, 6),
		load(call), skip(unix.SYS_CONNECT, 4, 0), skip(unix.SYS_SOCKET, 0, 2),
		load(firstArgument), skip(unix.AF_UNIX, 0, 1),
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENETDOWN)},
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("it cannot be cut off from the network: %w", err)
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return fmt.Errorf("it cannot be cut off from the network: %w", errno)
	}
	return nil
}
