package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/gen/origin"
)

func (c genCommand) module(ctx context.Context, term console) error {
	if c.Source != "" || c.Only != nil || c.Provider != "" {
		return errors.New("--module goes without a provider's source, --only and --provider")
	}
	module, err := origin.Module(ctx, origin.ModuleRequest{
		Argument: c.Module, Out: c.Out, Upgrade: c.Upgrade, NoSchemas: c.NoSchemas, Install: c.installing(term),
	})
	if err != nil {
		return err
	}
	module.Package, module.Descriptions = c.Package, !c.NoDescriptions
	summary, err := module.Write(c.Out)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(term.out, "Wrote package %s in %s: %s and %s of %s.\n", summary.Package, c.Out,
		count(summary.Inputs, "input"), count(summary.Outputs, "output"), strings.TrimSpace(module.Source+" "+module.Version))
	return err
}
