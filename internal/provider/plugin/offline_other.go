//go:build !linux && !darwin

package plugin

import (
	"errors"
	"os/exec"
)

func cutOff(*exec.Cmd) error {
	return errors.New("a provider can be cut off from the network only on Linux and macOS")
}
