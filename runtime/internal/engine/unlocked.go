package engine

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// PlanUnlocked is Plan with read access alone: it takes no lock and writes nothing to the backend.
func (s *Session) PlanUnlocked(ctx context.Context, r Request) (*plan.Plan, error) {
	var content string
	var caution *diag.Diagnostic
	p, err := s.plan(ctx, r, func(ctx context.Context, _ string, work func(*store.Session, *state.State) error) error {
		return s.withStore(s.options.Workspace, func(place *store.Store) error {
			glimpse, err := place.Peek(ctx)
			if err != nil {
				return unlessInterrupted(ctx, err)
			}
			if caution = cautionAbout(glimpse); caution != nil {
				s.warn(diag.List{*caution})
			}
			s.warn(glimpse.State.Warnings())
			// All the states that one journal goes through have one serial.
			content = contentOf(glimpse.State)
			if err := work(nil, glimpse.State); err != nil || caution != nil {
				return err
			}
			if glimpse, err = place.Peek(ctx); err != nil {
				return unlessInterrupted(ctx, err)
			}
			if caution = cautionAbout(glimpse); caution == nil && contentOf(glimpse.State) != content {
				caution = new(diag.Warnf(diag.Pos{}, "another run changed the state while this plan was being made").Mend("Plan again."))
			}
			if caution != nil {
				s.warn(diag.List{*caution})
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	if p.Basis.State = content; caution != nil {
		p.Caution = caution.Summary
	}
	return p, nil
}

// cautionAbout returns nil if no run can be changing the objects.
func cautionAbout(glimpse store.Glimpse) *diag.Diagnostic {
	switch holder := glimpse.Holder; {
	case glimpse.HolderErr != nil:
		return new(diag.Warnf(diag.Pos{}, "the lock cannot be read, so another run may be under way").Mend("%v", glimpse.HolderErr))
	case holder == nil || strings.EqualFold(strings.TrimPrefix(holder.Operation, "OperationType"), "plan"):
		return nil
	default:
		return new(diag.Warnf(diag.Pos{}, "another run is under way: the state is locked by %s", holder).
			Mend("This plan starts from that run's results so far, and may show its work as still to do. Plan again when it has ended."))
	}
}

// contentOf is a digest of a whole state.
func contentOf(s *state.State) string {
	sum := sha256.New()
	_ = statefile.Write(sum, s) // It has been read from that format, and a hash takes everything.
	return hex.EncodeToString(sum.Sum(nil))
}
