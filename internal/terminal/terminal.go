// Package terminal lets a child's process group prompt on the controlling terminal.
//
// A group other than the foreground one is stopped when it reads the terminal or changes its modes.
// Such a group is lent the terminal for a moment and continued. A read that has begun then either
// goes on or stops the group again, so Ctrl-C and hang-ups keep coming to this process.
package terminal

import (
	"sync"
	"sync/atomic"
)

var (
	// loan is held while another group has the terminal.
	loan    sync.RWMutex
	prompts atomic.Int32
)

// Prompting reports whether a child may be waiting for the user, whose prompt must not be drawn over.
func Prompting() bool { return prompts.Load() > 0 }

// Guest is a process group that may prompt. The zero value is ready.
type Guest struct{ prompting atomic.Bool }

func (g *Guest) beginPrompt() {
	if !g.prompting.Swap(true) {
		prompts.Add(1)
	}
}

// Answered tells that the group has finished a piece of work, and so its prompt.
// It returns once this process has the terminal back, and may read it.
func (g *Guest) Answered() {
	loan.RLock()
	defer loan.RUnlock()
	if g.prompting.Swap(false) {
		prompts.Add(-1)
	}
}
