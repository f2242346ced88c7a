// Package localexec runs the command of a local-exec provisioner.
package localexec

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/terminal"
)

const (
	// longestLine is the size past which a line is passed on in pieces.
	longestLine = 1 << 20
	// lingering is how long what the command left running may keep its output open.
	lingering = time.Second
)

// Command is ready to run.
type Command struct {
	// Arguments are the interpreter's, and then the command.
	Arguments []string
	// Quiet asks not to echo the command.
	Quiet bool

	dir         string
	environment []string
}

// New reads a known value of program.LocalExec that has no marks. Relative paths start in dir.
func New(block cty.Value, dir string) (Command, error) {
	c := Command{dir: dir, Quiet: block.GetAttr("quiet").RawEquals(cty.True)}
	if interpreter := block.GetAttr("interpreter"); !interpreter.IsNull() {
		for _, word := range interpreter.Elements() {
			if !word.IsNull() {
				c.Arguments = append(c.Arguments, word.AsString())
			}
		}
	}
	if c.Arguments == nil {
		c.Arguments = shell()
	}
	command := block.GetAttr("command")
	if command.IsNull() || command.AsString() == "" {
		return Command{}, errors.New("the command is empty")
	}
	c.Arguments = append(c.Arguments, command.AsString())
	if own := block.GetAttr("working_dir"); !own.IsNull() {
		if c.dir = own.AsString(); !filepath.IsAbs(c.dir) {
			c.dir = filepath.Join(dir, c.dir)
		}
	}
	if environment := block.GetAttr("environment"); !environment.IsNull() {
		for name, value := range environment.Elements() {
			if !value.IsNull() {
				c.environment = append(c.environment, name.AsString()+"="+value.AsString())
			}
		}
	}
	return c, nil
}

// Run passes each line of both output streams to say. Cancelling ctx kills the command and all that it started.
func (c Command) Run(ctx context.Context, say func(line string)) error {
	cmd := exec.CommandContext(ctx, c.Arguments[0], c.Arguments[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = c.dir, append(os.Environ(), c.environment...), lingering
	output, input := io.Pipe()
	cmd.Stdout, cmd.Stderr = input, input
	isolate(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	var guest terminal.Guest
	defer guest.Answered()
	defer guest.Watch(cmd.Process.Pid)()
	ended := make(chan error, 1)
	go func() {
		ended <- cmd.Wait()
		_ = input.Close()
	}()
	for lines := bufio.NewReader(output); ; {
		line, err := readLine(lines)
		if err != nil {
			break
		}
		say(line)
	}
	if err := <-ended; !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}

func readLine(lines *bufio.Reader) (string, error) {
	var line strings.Builder
	for {
		piece, more, err := lines.ReadLine()
		if err != nil && line.Len() == 0 {
			return "", err
		}
		if line.Write(piece); !more || line.Len() >= longestLine {
			return line.String(), nil
		}
	}
}
