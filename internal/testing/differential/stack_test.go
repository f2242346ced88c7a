package differential

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/runtime"
)

type program = func(*infra.Scope)

func nothing(*infra.Scope) {}

// site is a working directory in which a test runs one program after another.
type site struct {
	t     *testing.T
	dir   string
	world recorder.World
}

func newSite(t *testing.T) site {
	t.Parallel()
	dir := t.TempDir()
	return site{t, dir, recorder.In(dir)}
}

// stack also clears the log, so that it holds what the stack does.
func (s site) stack(p program) *runtime.Stack {
	s.t.Helper()
	require.NoError(s.t, s.world.ClearCalls())
	stack, err := runtime.New(p, runtime.Options{Dir: s.dir})
	require.NoError(s.t, err)
	return stack
}

func (s site) plan(p program) *runtime.Plan {
	s.t.Helper()
	plan, err := s.stack(p).Plan(s.t.Context())
	require.NoError(s.t, err)
	return plan
}

// apply returns the changes that it made, in order.
func (s site) apply(p program, options ...runtime.Option) []string {
	s.t.Helper()
	_, err := s.stack(p).Apply(s.t.Context(), options...)
	require.NoError(s.t, err)
	return s.changes()
}

// applyFails is apply for a run that must fail, while the faults last, with an error that holds the text.
func (s site) applyFails(p program, text string, faults ...recorder.Fault) []string {
	s.t.Helper()
	require.NoError(s.t, s.world.SetFaults(faults...))
	_, err := s.stack(p).Apply(s.t.Context())
	require.ErrorContains(s.t, err, text)
	require.NoError(s.t, s.world.SetFaults())
	return s.changes()
}

func (s site) destroy(p program) []string {
	s.t.Helper()
	_, err := s.stack(p).Destroy(s.t.Context())
	require.NoError(s.t, err)
	return s.changes()
}

func (s site) changes() []string {
	changes, err := s.world.Changes()
	require.NoError(s.t, err)
	return changes
}

func (s site) state() *stateFile { return readState(s.t, s.dir) }
