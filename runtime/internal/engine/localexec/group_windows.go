package localexec

import "os/exec"

func shell() []string { return []string{"cmd", "/C"} }

// isolate leaves the command on the console, whose Ctrl-C reaches its descendants too.
func isolate(*exec.Cmd) {}
