package plugin

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/corbel-iac/corbel/internal/terminal"
)

// playPromptedEngine creates a thing whose provider runs a program that prompts, and then asks a question of its own.
func playPromptedEngine() {
	interrupted, _ := signal.NotifyContext(context.Background(), os.Interrupt)
	p, err := Start(context.Background(), Executable{Source: source("six")}, Options{})
	if err != nil {
		panic(err)
	}
	go func() {
		// The test may interrupt once the program has begun to read, and the terminal is ours again.
		for !terminal.Prompting() || echoes(os.Stdin) {
			time.Sleep(glance)
		}
		new(terminal.Guest).Answered()
		fmt.Println("prompting")
	}()
	context.AfterFunc(interrupted, func() { _ = p.Stop(context.Background()) })
	applied, problems := p.Apply(context.Background(), creation("prompt"))
	fmt.Printf("made %s with %d problems\n", applied.New.State.GetAttr("id").AsString(), len(problems))
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	fmt.Println("approved with", strings.TrimSpace(answer), p.Close())
}

func echoes(tty *os.File) bool {
	modes, err := unix.IoctlGetTermios(int(tty.Fd()), unix.TCGETS)
	return err == nil && modes.Lflag&unix.ECHO != 0
}

func TestAProvidersChildCanPrompt(t *testing.T) {
	for keys, made := range map[string]string{"123456\n": "123456", "\x03": "stopped"} {
		t.Run(made, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			engine := exec.CommandContext(ctx, os.Args[0])
			engine.Env = with("PLAY_ENGINE=prompted")
			screen, err := pty.Start(engine)
			require.NoError(t, err)
			defer screen.Close()
			var shown strings.Builder
			await := func(text string) {
				for !strings.Contains(shown.String(), text) {
					_, err := io.CopyN(&shown, screen, 1)
					require.NoError(t, err, "waiting for %q after %q", text, &shown)
				}
			}
			press := func(keys string) {
				_, err := screen.WriteString(keys)
				require.NoError(t, err)
			}

			await("Code: ")
			await("prompting")
			// The program's read may need a loan of its own, during which Ctrl-C would go to it.
			require.Eventually(t, func() bool {
				for range 30 {
					if group, _ := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPGRP); group != engine.Process.Pid {
						return false
					}
					time.Sleep(glance)
				}
				return true
			}, patience, glance)
			press(keys)
			await("made " + made + " with 0 problems")
			press("yes\n")
			await("approved with yes <nil>")
			require.NoError(t, engine.Wait())
			assert.True(t, echoes(screen))
		})
	}
}
