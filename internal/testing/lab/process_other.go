//go:build !linux

package lab

import "os/exec"

// The lab's tools are installed on Linux only. Elsewhere the package just has to compile.

func dieWithParent(*exec.Cmd) {}

func unprivileged(_ T, _ string, cmd *exec.Cmd, _ ...string) *exec.Cmd { return cmd }
