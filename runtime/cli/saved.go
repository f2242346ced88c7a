package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// trial runs the program only to learn its keys, which its mistakes need not affect.
func (in *invocation) trial(workspace string) golang.Result {
	inputs, _ := in.inputs() // It fails only to find the workspace.
	inputs.Workspace = workspace
	return golang.Run(func(root *golang.Scope) { in.program((*infra.Scope)(root)) }, inputs)
}

// readPlan opens a saved plan. The program has the keys of an encrypted one, which in turn has the program's
// settings. So the program is first run with those that are given now.
func (in *invocation) readPlan(ctx context.Context, path string) (*plan.Plan, error) {
	var trial golang.Result
	p, err := plan.Load(ctx, path, func() (keyring.Ring, error) {
		workspace, err := in.workspace()
		if err != nil {
			return keyring.Ring{}, err
		}
		trial = in.trial(workspace)
		return keyring.NewSet(trial.Config.Encryption, "").Plan()
	})
	switch {
	case err == nil || trial.Config == nil || errors.Is(err, plan.ErrNotAPlan):
		return p, err
	case trial.Problems.HasErrors():
		return nil, fmt.Errorf("%s\nThe program may not have come to its key:\n%s", err.Error(), trial.Problems.Error())
	case trial.Config.Environment.UsesWorkspace || len(trial.Config.Environment.Settings) > 0:
		return nil, fmt.Errorf("%w\nIf the workspace or a setting chooses the key, give it as it was given to plan", err)
	}
	return nil, err
}
