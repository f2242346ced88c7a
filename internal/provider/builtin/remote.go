package builtin

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/schema"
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
func RemoteStateConfig(remote *program.RemoteState) cty.Value {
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
