package cli

import (
	"github.com/corbel-iac/corbel/internal/release"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

type versionCommand struct{}

func (*versionCommand) Run(in *invocation) error {
	in.out.Line(release.Describe())
	declared, err := in.declarations()
	if err != nil {
		return err
	}
	for _, required := range declared.Requirements {
		if required.BindingsVersion != "" {
			in.out.Line("+ bindings for ", required.Source.String(), " ", style.Escape(required.BindingsVersion))
		}
	}
	return nil
}
