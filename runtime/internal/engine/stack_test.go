package engine_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
	"github.com/corbel-iac/corbel/synth"
)

type declarations = func(*infra.Scope)

func nothing(*infra.Scope) {}

// stack is a state and a cloud that successive programs work on.
type stack struct {
	*cloud
	t        testing.TB
	ctx      context.Context
	options  engine.Options
	request  engine.Request
	warnings diag.List
	// rounds are the plans of the last apply.
	rounds []*plan.Plan
}

func newStack(t *testing.T) *stack {
	t.Parallel()
	s := &stack{cloud: newCloud(), t: t, ctx: t.Context()}
	s.options = engine.Options{
		Dir: t.TempDir(), InProcess: map[addrs.Source]func() provider.Provider{fakeSource: s.start},
		Warn: func(warning diag.Diagnostic) { s.warnings = append(s.warnings, warning) },
	}
	return s
}

func graphOf(t testing.TB, p declarations) *program.Config {
	t.Helper()
	graph, err := synth.Synth(p)
	require.NoError(t, err)
	return (*program.Sealed)(graph).Config()
}

// session starts the log afresh.
func (s *stack) session(p declarations) *engine.Session {
	s.t.Helper()
	s.calls, s.warnings, s.rounds = nil, nil, nil
	return engine.New(graphOf(s.t, p), s.options)
}

func (s *stack) tryApply(p declarations) (*plan.Result, error) {
	s.t.Helper()
	return s.session(p).Apply(s.ctx, s.request, func(round *plan.Plan) error {
		s.rounds = append(s.rounds, round)
		return nil
	})
}

func (s *stack) apply(p declarations) *plan.Result {
	s.t.Helper()
	result, err := s.tryApply(p)
	require.NoError(s.t, err)
	return result
}

func (s *stack) fail(p declarations, message string) {
	s.t.Helper()
	_, err := s.tryApply(p)
	require.ErrorContains(s.t, err, message)
}

func (s *stack) destroy(p declarations) {
	s.t.Helper()
	s.request.Mode = plan.Destroy
	s.apply(p)
	s.request.Mode = plan.Normal
}

func (s *stack) plan(p declarations) *plan.Plan {
	s.t.Helper()
	planned, err := s.session(p).Plan(s.ctx, s.request)
	require.NoError(s.t, err)
	return planned
}

func (s *stack) converged(p declarations) {
	s.t.Helper()
	planned := s.plan(p)
	require.Empty(s.t, actions(planned))
	require.True(s.t, planned.Empty())
}

func (s *stack) target(addresses ...string) {
	s.request.Targets = nil
	for _, address := range addresses {
		s.request.Targets = append(s.request.Targets, addrs.Target(s.address(address)))
	}
}

func (s *stack) address(address string) addrs.Instance {
	target, err := addrs.ParseTarget(address)
	require.NoError(s.t, err)
	return addrs.Instance(target)
}

func (s *stack) statePath() string { return filepath.Join(s.options.Dir, "terraform.tfstate") }

func (s *stack) state() *state.State {
	s.t.Helper()
	content, err := os.ReadFile(s.statePath())
	if !os.IsNotExist(err) {
		require.NoError(s.t, err)
	}
	stored, err := statefile.Decode(content)
	require.NoError(s.t, err)
	return stored
}

func (s *stack) object(address string) *state.Object {
	s.t.Helper()
	object := s.state().Objects[s.address(address).Current()]
	require.NotNil(s.t, object, address)
	return object
}

// editObject rewrites the state, as another tool or an older provider would have left it.
func (s *stack) editObject(address string, edit func(*state.Object)) {
	s.editState(func(stored *state.State) { edit(stored.Objects[s.address(address).Current()]) })
}

func (s *stack) editState(edit func(*state.State)) {
	stored := s.state()
	edit(stored)
	file, err := os.Create(s.statePath())
	require.NoError(s.t, err)
	require.NoError(s.t, statefile.Write(file, stored))
	require.NoError(s.t, file.Close())
}

func (s *stack) stored() []string {
	s.t.Helper()
	var addresses []string
	for _, addr := range s.state().Addresses() {
		addresses = append(addresses, spell(addr))
	}
	return addresses
}

func spell(addr addrs.Object) string {
	if addr.Deposed != "" {
		return addr.Instance.String() + " deposed"
	}
	return addr.String()
}

func actions(p *plan.Plan) []string {
	var lines []string
	for _, change := range p.Changes {
		if change.Visible() {
			lines = append(lines, change.Action.String()+" "+spell(change.Addr))
		}
	}
	return lines
}

// thing declares a Thing that is called after its name.
func thing(s *infra.Scope, name string, t Thing, options ...infra.ResourceOption) *Thing {
	t.Name = infra.Str(name)
	return infra.Add(s, name, t, options...)
}

func str(text string) infra.String { return infra.Str(text) }

func list(items ...string) []string { return items }
