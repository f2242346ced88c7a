package lab

import (
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

func dieWithParent(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
}

// unprivileged makes root run cmd as another user, who is given the files.
func unprivileged(t T, name string, cmd *exec.Cmd, files ...string) *exec.Cmd {
	t.Helper()
	if os.Getuid() != 0 {
		return cmd
	}
	account, err := user.Lookup(name)
	check(t, err)
	uid, err := strconv.ParseUint(account.Uid, 10, 31)
	check(t, err)
	gid, err := strconv.ParseUint(account.Gid, 10, 31)
	check(t, err)
	for _, file := range files {
		check(t, os.Chown(file, int(uid), int(gid)))
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	return cmd
}
