package engine

import (
	"context"

	"github.com/corbel-iac/corbel/runtime/internal/engine/applier"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/planner"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// access runs work on the state. The session is nil if the state is not locked.
type access func(ctx context.Context, operation string, work func(*store.Session, *state.State) error) error

// run runs work with valid variables, the state locked and every provider that a plan may need installed.
func (s *Session) run(ctx context.Context, operation string, work func(*job.Job, *store.Session, *state.State) error) error {
	return s.runWith(ctx, s.withLock, operation, work)
}

func (s *Session) runWith(ctx context.Context, with access, operation string, work func(*job.Job, *store.Session, *state.State) error) error {
	j := s.newJob()
	j.SetVariables(s.options.Vars)
	if err := verdict(ctx, j); err != nil {
		return err
	}
	return with(ctx, operation, func(session *store.Session, stored *state.State) error {
		return s.withProviders(ctx, j, planner.StoredSources(s.config, stored), func() error {
			j.Recall(stored)
			return work(j, session, stored)
		})
	})
}

// Plan plans the first round and changes nothing.
func (s *Session) Plan(ctx context.Context, r Request) (*plan.Plan, error) {
	return s.plan(ctx, r, s.withLock)
}

func (s *Session) plan(ctx context.Context, r Request, with access) (*plan.Plan, error) {
	if err := checkRequest(r); err != nil {
		return nil, err
	}
	keys, err := s.keys.Plan()
	if err != nil {
		return nil, err
	}
	var p *plan.Plan
	err = s.runWith(ctx, with, "plan", func(j *job.Job, _ *store.Session, stored *state.State) error {
		p, _ = planner.Plan(ctx, j, stored, r, planner.History{})
		p.Keys = keys
		p.Basis, p.Variables, p.FromArguments = s.basis(j), s.withSettings(p.Variables), s.explicitVariables()
		return verdict(ctx, j)
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Apply plans and applies in rounds until nothing is deferred. It calls review with the plan of
// each round, even an empty one, and stops with the error that review returns. The result is never nil.
func (s *Session) Apply(ctx context.Context, r Request, review func(*plan.Plan) error) (*plan.Result, error) {
	result := &plan.Result{}
	if err := checkRequest(r); err != nil {
		return result, err
	}
	return result, s.run(ctx, "apply", func(j *job.Job, session *store.Session, stored *state.State) error {
		j.WillApply = true
		for history := (planner.History{}); ; stored = session.State() {
			var p *plan.Plan
			p, history = planner.Plan(ctx, j, stored, r, history)
			if err := verdict(ctx, j); err != nil {
				return err
			}
			if err := unlessInterrupted(ctx, review(p)); err != nil {
				return err
			}
			outcome, err := applyRound(ctx, j, p, session, result)
			if err != nil || len(p.Deferred) == 0 {
				return err
			}
			history.Values = outcome.Values
		}
	})
}

func applyRound(ctx context.Context, j *job.Job, p *plan.Plan, session *store.Session, result *plan.Result) (applier.Outcome, error) {
	// Nothing that planning obtained, such as a token that runs out, serves the apply or the next round.
	j.RetireRemote()
	defer j.RetireRemote()
	defer func() { j.Evaluator = j.Evaluator.InApply(false) }()
	j.Evaluator = j.Evaluator.InApply(true).Planning(p.Created) // A saved plan was made by another job.
	credentials := planner.Credentials(ctx, j, p)
	if err := verdict(ctx, j); err != nil {
		return applier.Outcome{}, err
	}
	result.Rounds++
	j.Evaluator = j.Evaluator.Applying()
	outcome := applier.Apply(ctx, j, p, credentials, session, &result.Counts)
	j.CloseLeases()
	result.Outputs = plan.Outputs(session.State())
	if outcome.Complete {
		return outcome, j.Report.Flush().Err()
	}
	return outcome, withProblems(interruption(ctx), j.Report.Flush())
}
