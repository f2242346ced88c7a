package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/corbel-iac/corbel/runtime/internal/engine"
)

const (
	// echoWindow is how soon a signal counts as a copy of the first. timeout(1) and
	// CI runners signal a process and then its whole group.
	echoWindow = 25 * time.Millisecond
	// lastWords is how long a stuck terminal may delay the exit after a second signal.
	lastWords = 100 * time.Millisecond
)

// survivePipes makes a write to a closed pipe fail instead of ending the process.
// Ignoring the signal would do that too, but providers would inherit it.
func survivePipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// watchSignals returns a context that the first signal cancels. The second one ends the process.
// Notices get goroutines of their own, since nobody may be reading; settle waits for the first.
func watchSignals(c *console) (ctx context.Context, settle func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Under nohup, the run goes on without its terminal.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancel(context.Background())
	announced := make(chan struct{})
	go func() {
		<-signals
		first := time.Now()
		cancel()
		go func() {
			c.signalNotice("Stopping, once any running steps have saved their results. Interrupt again to exit at once.")
			close(announced)
		}()
		for next := range signals {
			if next != syscall.SIGHUP && time.Since(first) > echoWindow {
				break
			}
		}
		time.AfterFunc(lastWords, func() { os.Exit(exitFailed) })
		c.endProgress()
		c.signalNotice("Exiting at once. The next command recovers the state and names the steps that were running.")
		os.Exit(exitFailed)
	}()
	return ctx, func() {
		if ctx.Err() != nil {
			<-announced
		}
	}
}

// interruptibly gives up on a read that no context can end, and leaves it to the exit.
func interruptibly(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var content []byte
	done := make(chan error, 1)
	go func() {
		var err error
		content, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return content, err
	case <-ctx.Done():
		return nil, engine.ErrInterrupted
	}
}
