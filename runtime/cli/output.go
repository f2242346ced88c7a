package cli

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/render/diff"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
	"github.com/corbel-iac/corbel/runtime/internal/render/tfformat"
)

type outputCommand struct {
	Name *string `arg:"" optional:"" help:"Print only this output, even if it is sensitive."`
	JSON bool    `help:"Print JSON, with sensitive values in clear."`
	Raw  bool    `help:"Print the named string, number or bool as it is, without quotes or a line end."`
}

func (c *outputCommand) Run(ctx context.Context, in *invocation) error {
	switch {
	case c.Raw && c.JSON:
		return conflict("--raw", "--json")
	case c.Raw && c.Name == nil:
		return diag.Errorf(diag.Pos{}, "--raw prints one output").Mend(`Name it: "output --raw NAME".`)
	}
	session, err := in.session(engine.Options{})
	if err != nil {
		return err
	}
	outputs, err := session.Outputs(ctx)
	const howToGetOne = `Declare outputs with infra.Export, and then run "apply".`
	switch {
	case err != nil:
		return err
	case c.Name != nil && len(outputs) == 0:
		return diag.Errorf(diag.Pos{}, "the state has no output %q, nor any other", *c.Name).Mend(howToGetOne)
	case c.Name != nil:
		return c.printOne(in, outputs)
	case c.JSON:
		return tfformat.WriteOutputs(in.out, outputs)
	case len(outputs) == 0:
		in.warn(diag.Warnf(diag.Pos{}, "the state has no outputs").Mend(howToGetOne))
	}
	human.Outputs(in.out, outputs)
	return nil
}

func (c *outputCommand) printOne(in *invocation, outputs map[string]cty.Value) error {
	value, found := outputs[*c.Name]
	if !found {
		return diag.Errorf(diag.Pos{}, "the state has no output %q", *c.Name).
			Mend(`It has %s. A new one is there after "apply".`, strings.Join(slices.Sorted(maps.Keys(outputs)), ", "))
	}
	switch value, _ = value.UnmarkDeep(); {
	case c.JSON:
		in.out.Line(string(tfformat.AppendValue(nil, value)))
	case c.Raw:
		text, err := convert.Convert(value, cty.String)
		if err != nil || text.IsNull() {
			return diag.Errorf(diag.Pos{}, "--raw prints a string, a number or a bool, and output %q is none of them", *c.Name).
				Mend("Use --json.")
		}
		in.out.Print(text.AsString())
	default:
		diff.PrintValue(in.out, value)
	}
	return nil
}
