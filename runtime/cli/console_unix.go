//go:build !windows

package cli

import (
	"errors"
	"os"
	"syscall"
)

func enableEscapes(*os.File) bool { return true }

// readerLeft reports whether a write failed because the pipe was closed, as head does.
func readerLeft(err error) bool { return errors.Is(err, syscall.EPIPE) }
