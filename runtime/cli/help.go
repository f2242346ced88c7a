package cli

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/mitchellh/go-wordwrap"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
	"github.com/corbel-iac/corbel/runtime/internal/render/tfformat"
)

// helpFor prints the usual help, and the program's inputs below that of the commands that need them all.
func helpFor(declare func(*infra.Scope), line *commandLine) kong.HelpPrinter {
	return func(options kong.HelpOptions, parsed *kong.Context) error {
		if err := kong.DefaultHelpPrinter(options, parsed); err != nil {
			return err
		}
		if command := parsed.Selected(); command != nil && !slices.Contains([]string{"plan", "apply", "destroy"}, command.Name) {
			return nil
		}
		// Help comes before the flags are stored.
		if _, err := parsed.Apply(); err != nil {
			return err
		}
		in := &invocation{console: newConsole(line.displayFlags), program: declare, parsed: parsed, flags: line.placeFlags}
		if err := in.flags.changeDir(); err != nil {
			return err
		}
		declared, err := in.declarations()
		if err != nil {
			return err
		}
		listInputs(in.out, "Settings of this program:", declared.Inputs()[len(declared.Variables):])
		listInputs(in.out, "Variables of this program:", declared.Variables)
		return in.out.Flush()
	}
}

// declarations returns as much as the program declares, whatever its mistakes, such as a setting that has no value yet.
func (in *invocation) declarations() (*program.Config, error) {
	inputs, err := in.inputs()
	if err != nil {
		return nil, err
	}
	return golang.Run(func(root *golang.Scope) { in.program((*infra.Scope)(root)) }, inputs).Config, nil
}

func listInputs(w *style.Writer, title string, inputs []*program.Variable) {
	if len(inputs) > 0 {
		w.Line("\n", title)
	}
	for _, input := range inputs {
		w.Line("  ", style.Escape(input.Name), ": ", style.Escape(typeexpr.TypeString(input.Type)), ", ", style.Escape(defaultOf(input)))
		for text := range strings.Lines(wordwrap.WrapString(input.Description, 94)) {
			w.Line("      ", style.Escape(strings.TrimSpace(text)))
		}
	}
}

func defaultOf(input *program.Variable) string {
	if input.DefaultFrom != "" {
		return "required, unless " + input.DefaultFrom + " gives its default"
	}
	if input.Default == nil {
		return "required"
	}
	value, problems := eval.New("").Scope(eval.Unknowns{}).Value(input.Default)
	if problems != nil || value.IsNull() || input.Hidden() || input.InSecret {
		return "optional"
	}
	return "default " + string(tfformat.AppendValue(nil, value))
}
