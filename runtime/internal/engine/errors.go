package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
)

// ErrInterrupted is wrapped by the error of a run whose context was cancelled.
var ErrInterrupted = errors.New("interrupted")

// interruption is nil unless ctx is cancelled.
func interruption(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrInterrupted, ctx.Err())
}

// withProblems adds to an error so that diag.FromError finds every problem, and errors.Is still finds its cause.
func withProblems(err error, problems diag.List) error {
	switch {
	case len(problems) == 0:
		return err
	case err == nil:
		return problems
	}
	if _, listed := errors.AsType[diag.List](err); listed || !errors.Is(err, ErrInterrupted) {
		problems = append(diag.FromError(err), problems...)
	}
	return failure{problems, err}
}

type failure struct {
	problems diag.List
	cause    error
}

func (f failure) Error() string   { return f.problems.Error() }
func (f failure) Unwrap() []error { return []error{f.problems, f.cause} }

// verdict ends a phase that changes nothing. After an interrupt, its errors are only an echo of that.
func verdict(ctx context.Context, j *job.Job) error {
	return unlessInterrupted(ctx, j.Report.Flush().Err())
}

func unlessInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return interruption(ctx)
	}
	return err
}
