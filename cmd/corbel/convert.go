package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert"
)

type convertCommand struct {
	Dir string `arg:"" help:"A root module, or a CDKTF project that has been synthesized. It is never changed."`

	Out           string            `required:"" placeholder:"DIR" help:"The Go module's directory, outside the source. Only what an earlier conversion wrote there is replaced."`
	ProveOnly     bool              `help:"Write nothing, and compare the program in --out with the source, as after you have edited it."`
	BackendConfig map[string]string `placeholder:"NAME=VALUE" mapsep:"none" help:"A setting that the backend block leaves to init."`
	Module        string            `placeholder:"PATH" help:"The module's path, if not example.com/ and the directory's name."`
	PluginDir     string            `placeholder:"DIR" help:"A filesystem mirror to use as the only source of providers ($CORBEL_PLUGIN_DIR)."`
	Checkout      string            `placeholder:"DIR" help:"A checkout of Corbel to use, instead of the source that this command was built from."`
}

func (c convertCommand) Run(ctx context.Context, term console) error {
	if c.Dir == "" || c.Out == "" {
		return errors.New("a directory's name is empty: write . for the current one")
	}
	corbel, err := newCommand{Checkout: c.Checkout}.library(ctx)
	if err != nil {
		return err
	}
	run := convert.Convert
	if c.ProveOnly {
		run = convert.Prove
	}
	report, err := run(ctx, convert.Request{
		Dir: c.Dir, Out: c.Out, ModulePath: c.Module, Corbel: corbel, BackendConfig: c.BackendConfig,
		Install:  genCommand{PluginDir: c.PluginDir}.installing(term),
		Progress: func(step string) { fmt.Fprintln(term.progress, step) },
	})
	if err != nil {
		return err
	}
	if !c.ProveOnly {
		fmt.Fprintf(term.out, "Wrote %s, with %s in Go.\n", c.Out, count(report.Blocks, "declaration"))
	}
	switch err := report.Print(term.out); {
	case err != nil:
		return err
	case report.Problems != nil:
		return fmt.Errorf("the program has %s, so nothing is proved", count(len(report.Problems), "mistake"))
	case report.Differences != nil:
		return fmt.Errorf("the program differs from the configuration in %s", count(len(report.Differences), "place"))
	case c.ProveOnly:
		return nil
	}
	_, err = fmt.Fprintf(term.out, "\nNext:\n\n  cd %s\n  go test\n  go run . plan\n", shellWord(c.Out))
	return err
}
