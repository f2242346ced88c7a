package engine

import (
	"context"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// LoadPlan reads a saved plan with the program's keys.
func (s *Session) LoadPlan(ctx context.Context, path string) (*plan.Plan, error) {
	return plan.Load(ctx, path, s.keys.Plan)
}

// checkProtected refuses a plan from a plain file where plans are encrypted, since anyone could have written it.
func (s *Session) checkProtected(p *plan.Plan) error {
	keys, err := s.keys.Plan()
	if err == nil && !keys.ReadsPlain() && !p.Keys.HasKeys() {
		return diag.List{diag.Errorf(diag.Pos{}, "the saved plan %v", keyring.ErrPlain).Mend("Nothing was changed. Make a new plan.")}
	}
	return err
}
