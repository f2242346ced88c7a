package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/corbel-iac/corbel/internal/engine"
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
func watchSignals(c *console) (context.Context, context.CancelFunc) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Under nohup, the run goes on without its terminal.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-signals
		first := time.Now()
		say(c, "Stopping: nothing new starts, and running steps are saved as they end. Interrupt again to exit at once.")
		cancel()
		for next := range signals {
			if next != syscall.SIGHUP && time.Since(first) > echoWindow {
				break
			}
		}
		select {
		case <-say(c, "Exiting at once. The next command recovers the state and names the steps that were running."):
		case <-time.After(lastWords):
		}
		os.Exit(exitFailed)
	}()
	return ctx, cancel
}

// say does not wait, since nobody may be reading.
func say(c *console, line string) <-chan struct{} {
	said := make(chan struct{})
	go func() {
		c.notice(line)
		close(said)
	}()
	return said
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
