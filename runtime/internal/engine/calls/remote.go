package calls

import (
	"cmp"
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/builtin"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// readRemoteState returns the value of a terraform_remote_state, with the other stack's
// sensitive outputs marked. It takes no lock. Relative paths start in dir.
func readRemoteState(ctx context.Context, remote *program.RemoteState, dir string) (cty.Value, diag.List) {
	other, err := store.Open(remote.Backend, store.Options{Dir: dir, Workspace: remote.Workspace})
	if err != nil {
		return cty.NilVal, diag.FromError(err)
	}
	stored, err := other.Read(ctx)
	if err != nil {
		return cty.NilVal, diag.FromError(err)
	}
	if stored.Lineage == "" {
		return cty.NilVal, diag.List{diag.Errorf(diag.Pos{}, "the other stack has no state in the workspace %q", cmp.Or(remote.Workspace, program.DefaultWorkspace)).
			Mend("It was looked for at %s.\nApply that stack first, or check the backend's settings and the workspace.", other)}
	}
	outputs := make(map[string]cty.Value, len(stored.Outputs))
	for name, output := range stored.Outputs {
		outputs[name] = output.Value
		if output.Sensitive {
			outputs[name] = output.Value.Mark(marks.Sensitive)
		}
	}
	members := builtin.RemoteStateConfig(remote).AsValueMap()
	members["outputs"] = cty.ObjectVal(outputs)
	return cty.ObjectVal(members), nil
}
