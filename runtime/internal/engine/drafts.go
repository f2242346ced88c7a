package engine

import (
	"context"

	"github.com/corbel-iac/corbel/runtime/internal/engine/draft"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/planner"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// DraftRequest names the objects to declare.
type DraftRequest = planner.DraftRequest

// Draft finds declarations for objects that exist, and changes nothing. If only some
// objects of a list fail, the others are returned along with the error.
func (s *Session) Draft(ctx context.Context, request DraftRequest) (*draft.Set, error) {
	set := &draft.Set{}
	err := s.run(ctx, "import", func(j *job.Job, _ *store.Session, stored *state.State) error {
		if found := planner.Draft(ctx, j, stored, request); ctx.Err() == nil {
			set = found
		}
		return verdict(ctx, j)
	})
	return set, err
}
