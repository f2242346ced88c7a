package calls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/encryption"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

func (s *Subject) readStack(ctx context.Context, configuration cty.Value) (cty.Value, diag.List) {
	var declared encryption.Target
	if s.Resource.Remote != nil {
		declared = s.Resource.Remote.Keys
	}
	keys, err := s.job.Keys.Remote(s.Addr.Instance, declared)
	if err != nil {
		return cty.NilVal, diag.FromError(err)
	}
	return readRemoteState(ctx, s.Resource.Remote, configuration, s.job.Dir, keys)
}

// readRemoteState returns the value of a terraform_remote_state, with the other stack's
// sensitive outputs marked. It takes no lock. Relative paths start in dir.
// Unless Go has named the stack, remote is nil and the configuration does.
func readRemoteState(ctx context.Context, remote *program.RemoteState, configuration cty.Value, dir string, keys keyring.Ring) (cty.Value, diag.List) {
	members, loaded := configuration.AsValueMap(), remote == nil
	outputs, err := membersOf(members, "defaults")
	if err == nil && remote == nil {
		remote, err = remoteOf(members)
	}
	if err != nil {
		return cty.NilVal, diag.FromError(err)
	}
	other, err := store.Open(remote.Backend, store.Options{Dir: dir, Workspace: remote.Workspace, Keys: keys})
	if err != nil {
		return cty.NilVal, diag.FromError(err)
	}
	stored, err := other.Read(ctx)
	if _, refused := errors.AsType[*keyring.Refusal](err); refused {
		return cty.NilVal, diag.List{diag.Errorf(diag.Pos{}, "%v", err).
			Mend("Give the other stack's keys with infra.DecryptWith, or in HCL's remote_state_data_sources. This stack's own are not tried.")}
	}
	if err != nil {
		return cty.NilVal, diag.FromError(err)
	}
	if stored.Lineage == "" {
		return cty.NilVal, diag.List{diag.Errorf(diag.Pos{}, "the other stack has no state in the workspace %q", cmp.Or(remote.Workspace, program.DefaultWorkspace)).
			Mend("It was looked for at %s.\nApply that stack first, or check the backend's settings and the workspace.", other)}
	}
	for _, name := range remote.Public {
		if output := stored.Outputs[name]; output != nil && output.Sensitive {
			return cty.NilVal, diag.List{diag.Errorf(diag.Pos{}, "the output %q is sensitive in its stack, but its field is not tagged so", name).
				Mend("Tag it `corbel:\",sensitive\"`. Otherwise OpenTofu would show it when it runs the export.")}
		}
	}
	for name, output := range stored.Outputs {
		// OpenTofu reads them without marks, and the export cannot add any to HCL that it copies.
		if outputs[name] = output.Marked(); loaded && output.Sensitive {
			outputs[name] = output.Value.Mark(marks.Echo)
		}
	}
	members["outputs"] = cty.ObjectVal(outputs)
	return cty.ObjectVal(members), nil
}

func remoteOf(members map[string]cty.Value) (*program.RemoteState, error) {
	settings, err := membersOf(members, "config")
	if err != nil {
		return nil, err
	}
	if members["backend"].IsNull() {
		return nil, errors.New("backend cannot be null")
	}
	remote := &program.RemoteState{}
	if workspace := members["workspace"]; !workspace.IsNull() {
		remote.Workspace = workspace.AsString()
	}
	remote.Backend, err = backend.FromBlock(members["backend"].AsString(), settings)
	return remote, err
}

// membersOf reads an argument that is an object or a map, or null.
func membersOf(arguments map[string]cty.Value, name string) (map[string]cty.Value, error) {
	members := map[string]cty.Value{}
	switch value := arguments[name]; {
	case value.IsNull():
	case value.Type().IsObjectType() || value.Type().IsMapType():
		maps.Copy(members, value.AsValueMap())
	default:
		return nil, fmt.Errorf("%s must be an object or a map", name)
	}
	return members, nil
}
