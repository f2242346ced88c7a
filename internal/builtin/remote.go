package builtin

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/config"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/expr"
	"github.com/corbel-iac/corbel/internal/schema"
	"github.com/corbel-iac/corbel/internal/state/store"
)

var remoteStateBlock = &schema.Block{
	Description: "Reads the outputs of another stack.",
	Attributes: map[string]*schema.Attribute{
		"backend":   {Type: cty.String, Required: true},
		"config":    {Type: cty.DynamicPseudoType, Optional: true},
		"defaults":  {Type: cty.DynamicPseudoType, Optional: true},
		"outputs":   {Type: cty.DynamicPseudoType, Computed: true},
		"workspace": {Type: cty.String, Optional: true},
	},
}

// RemoteStateConfig is the configuration of the terraform_remote_state that stands for remote.
func RemoteStateConfig(remote *config.RemoteState) cty.Value {
	kind, arguments := remote.Backend.Block()
	settings := make(map[string]cty.Value, len(arguments))
	for _, argument := range arguments {
		settings[argument.Name] = argument.Value
	}
	members := remoteStateBlock.Empty().AsValueMap()
	members["backend"], members["config"] = cty.StringVal(kind), cty.ObjectVal(settings)
	if remote.Workspace != "" {
		members["workspace"] = cty.StringVal(remote.Workspace)
	}
	return cty.ObjectVal(members)
}

// ReadRemoteState returns the value of that data source, with the other stack's
// sensitive outputs marked. It takes no lock. Relative paths start in dir.
func ReadRemoteState(ctx context.Context, remote *config.RemoteState, dir string) (cty.Value, diag.List) {
	other, err := store.Open(remote.Backend, store.Options{Dir: dir, Workspace: remote.Workspace})
	if err != nil {
		return cty.NilVal, diag.FromError(err)
	}
	stored, err := other.Read(ctx)
	if err != nil {
		return cty.NilVal, diag.FromError(err)
	}
	if stored.Lineage == "" {
		return cty.NilVal, diag.List{diag.Errorf(diag.Pos{}, "the other stack has no state").
			Mend("Apply that stack first, or check the backend's settings and the workspace.")}
	}
	outputs := make(map[string]cty.Value, len(stored.Outputs))
	for name, output := range stored.Outputs {
		outputs[name] = output.Value
		if output.Sensitive {
			outputs[name] = output.Value.Mark(expr.Sensitive)
		}
	}
	members := RemoteStateConfig(remote).AsValueMap()
	members["outputs"] = cty.ObjectVal(outputs)
	return cty.ObjectVal(members), nil
}
