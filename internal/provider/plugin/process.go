package plugin

import (
	"context"
	"io"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/terminal"
)

// process is a provider's child process, in the shape of go-plugin's runner.Runner.
type process struct {
	cmd       *exec.Cmd
	handshake *handshakeFilter
	output    *output
	guest     terminal.Guest
	offline   bool
	// done is closed once the process is reaped and its output is read.
	done chan struct{}

	mu     sync.Mutex
	killed bool
}

// newProcess takes over the command's output. A chatty program may print before its handshake.
func newProcess(cmd *exec.Cmd, out *output, chatty bool) *process {
	p := &process{cmd: cmd, handshake: newHandshakeFilter(out.stream(), chatty), output: out, done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p.handshake, out.stream()
	// The provider's own children can hold its pipes open after it has gone.
	cmd.WaitDelay = time.Second
	return p
}

func (p *process) Start(context.Context) error {
	started := make(chan error)
	go func() {
		defer close(p.done)
		defer p.handshake.finish()
		// Linux sends the parent's death signal when the starting thread ends,
		// so no other goroutine may take that thread down with it.
		runtime.LockOSThread()
		if !p.offline {
			defer runtime.UnlockOSThread()
		}
		release, err := p.launch()
		started <- err
		if err == nil {
			stopWatching := p.guest.Watch(p.cmd.Process.Pid)
			_ = p.cmd.Wait()
			killGroup(p.cmd.Process)
			stopWatching()
			release()
		}
	}()
	return <-started
}

func (p *process) launch() (release func(), err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.killed {
		return nil, context.Canceled
	}
	if p.offline {
		if err := cutOff(p.cmd); err != nil {
			return nil, err
		}
	}
	return startIsolated(p.cmd)
}

func (p *process) Wait(context.Context) error {
	<-p.done
	return nil
}

func (p *process) Kill(context.Context) error {
	p.kill()
	return nil
}

// kill ends the process and its descendants, or keeps it from starting.
func (p *process) kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.killed = true
	if p.cmd.Process != nil && !p.exited() {
		killGroup(p.cmd.Process)
	}
}

func (p *process) exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// exitsWithin waits for the process to end by itself.
func (p *process) exitsWithin(limit time.Duration) bool {
	select {
	case <-p.done:
		return true
	case <-time.After(limit):
		return false
	}
}

// failure ends the process, and makes an error with the last of what it wrote.
func (p *process) failure(format string, args ...any) diag.Diagnostic {
	p.kill()
	<-p.done
	return diag.Errorf(diag.Pos{}, format, args...).Mend("%s", p.output.ending())
}

// tooSlow is failure for a start that has run out of time.
func (p *process) tooSlow(format string, args ...any) diag.Diagnostic {
	problem := p.failure(format, args...)
	problem.Detail += "\nIf it is only slow, raise " + startTimeoutVariable + "."
	return problem
}

func (p *process) ID() string {
	if p.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(p.cmd.Process.Pid)
}

func (p *process) Name() string                    { return p.cmd.Path }
func (p *process) Diagnose(context.Context) string { return "" }
func (p *process) Stdout() io.ReadCloser           { return io.NopCloser(p.handshake) }

// Stderr is empty because output gets the lines directly, which spares go-plugin's parsing.
func (p *process) Stderr() io.ReadCloser { return io.NopCloser(strings.NewReader("")) }

func (p *process) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (p *process) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
