// Corbel does what comes before a program exists: it starts or converts a module, and generates
// bindings for providers. Plan, apply and the rest are commands of the program itself.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/corbel-iac/corbel/internal/release"
)

type commands struct {
	New newCommand `cmd:"" help:"Make a module with a program and a test that run at once."`
	Gen genCommand `cmd:"" help:"Generate typed Go bindings from a provider's schema."`

	Convert convertCommand `cmd:"" help:"Turn a Terraform configuration or a CDKTF stack into Go, and prove the two equivalent."`

	Version versionCommand `cmd:"" help:"Print the version of this tool."`
}

// console is where a command prints.
type console struct{ out, progress io.Writer }

type versionCommand struct{}

func (versionCommand) Run(term console) error {
	_, err := fmt.Fprintln(term.out, release.Describe())
	return err
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], console{os.Stdout, os.Stderr})
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, term console) error {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := kong.Must(&commands{}, kong.Name("corbel"),
		kong.Description("Start a Corbel program, and generate its bindings. "+
			"Plan, apply and the rest are commands of the program itself: go run . --help"),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(term),
	).Parse(args)
	if err != nil {
		return fmt.Errorf("%w\n  See corbel --help. Plan, apply and the rest are commands of your program: go run . --help", err)
	}
	return command.Run()
}
