//go:build linux || darwin

package terminal

import (
	"os"
	"os/signal"
	"sync"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// moment is how long a loan lasts. A group that needs longer is stopped again, and gets another.
const moment = 100 * time.Millisecond

// Watch serves the group that the child pid leads. Call stop once the group has ended.
func (g *Guest) Watch(pid int) (stop func()) {
	tty, err := unix.Open("/dev/tty", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return func() {}
	}
	changed, ended := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(changed, unix.SIGCHLD)
	var watching sync.WaitGroup
	watching.Go(func() {
		var modes *term.State
		for {
			var retry <-chan time.Time
			if waitsForTerminal(pid) {
				before, lent := g.lend(tty, pid)
				if modes == nil {
					modes = before
				}
				if !lent {
					retry = time.After(moment)
				}
			}
			select {
			case <-changed:
			case <-retry:
			case <-ended:
				// A prompt for a secret that was cut short has left the echo off.
				if modes != nil {
					_ = term.Restore(tty, modes)
				}
				return
			}
		}
	})
	return func() {
		signal.Stop(changed)
		close(ended)
		watching.Wait()
		g.Answered()
		_ = unix.Close(tty)
	}
}

// lend returns the terminal's modes before the loan. A job in the background has nothing to lend.
func (g *Guest) lend(tty, group int) (modes *term.State, lent bool) {
	loan.Lock()
	defer loan.Unlock()
	own := unix.Getpgrp()
	if foreground, err := unix.IoctlGetInt(tty, unix.TIOCGPGRP); err != nil || foreground != own {
		return nil, false
	}
	// Taking the terminal back would otherwise stop this process.
	signal.Ignore(unix.SIGTTOU)
	modes, _ = term.GetState(tty)
	if unix.IoctlSetPointerInt(tty, unix.TIOCSPGRP, group) != nil {
		return nil, false
	}
	g.beginPrompt()
	_ = unix.Kill(-group, unix.SIGCONT)
	time.Sleep(moment)
	_ = unix.IoctlSetPointerInt(tty, unix.TIOCSPGRP, own)
	return modes, true
}
