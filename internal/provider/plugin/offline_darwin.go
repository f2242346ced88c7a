package plugin

import "os/exec"

// cutOff makes the command run in a sandbox that lets it connect to nothing.
func cutOff(cmd *exec.Cmd) error {
	const sandbox = "/usr/bin/sandbox-exec"
	cmd.Args = append([]string{sandbox, "-p", "(version 1) (allow default) (deny network-outbound)", cmd.Path}, cmd.Args[1:]...)
	cmd.Path = sandbox
	return nil
}
