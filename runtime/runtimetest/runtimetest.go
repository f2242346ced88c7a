// Package runtimetest asks real providers what a change would do, with no cloud and no credentials.
//
// The providers validate and plan, since only they know what forces a replacement, but they
// cannot reach the network. Creates and reads are faked, and the state is in a temporary directory.
package runtimetest

import (
	"context"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/scenario"
	"github.com/corbel-iac/corbel/runtime"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/engine/fake"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

// T is the part of testing.TB that the package needs.
type T interface {
	synthtest.T
	Context() context.Context
	TempDir() string
}

// Stack is a program that has been applied to a faked cloud.
type Stack struct {
	t         T
	dir, home string
	// options is nil until the program is applied.
	options []synthtest.Option
}

// Apply makes a state as if the program had been applied, and ends the test if that fails.
// Attributes that a provider would compute are those of [synthtest.Given], or else invented.
func Apply(t T, declare func(*infra.Scope), options ...synthtest.Option) *Stack {
	t.Helper()
	s := &Stack{t: t, dir: t.TempDir(), home: t.TempDir()}
	stack, err := s.open(declare, options)
	if err == nil {
		_, err = stack.Apply(t.Context())
	}
	if err != nil {
		t.Errorf("the program cannot be applied:\n%v", err)
		t.FailNow()
	}
	s.options = append([]synthtest.Option{}, options...)
	return s
}

// Plan works out what a program would change in the stack, and ends the test if that fails, as it does for
// a replacement under [infra.PreventDestroy]. The options add to those of [Apply]. The stack stays as it is.
func (s *Stack) Plan(declare func(*infra.Scope), options ...synthtest.Option) *runtime.Plan {
	s.t.Helper()
	var plan *runtime.Plan
	stack, err := s.open(declare, options)
	if err == nil {
		plan, err = stack.Plan(s.t.Context())
	}
	if err != nil {
		s.t.Errorf("the program cannot be planned:\n%v", err)
		s.t.FailNow()
	}
	return plan
}

func (s *Stack) open(declare func(*infra.Scope), options []synthtest.Option) (*runtime.Stack, error) {
	earlier, all := scenario.Of(s.options), scenario.Of(slices.Concat(s.options, options))
	if s.options != nil && all.Workspace != earlier.Workspace {
		return nil, diag.Errorf(diag.Pos{}, "the stack was applied in another workspace than %q", all.Workspace)
	}
	graph, err := synth.Synth(declare, synth.Workspace(all.Workspace), synth.Settings(all.Vars))
	if err != nil {
		return nil, err
	}
	sealed, settings := (*program.Sealed)(graph), maps.Clone(all.Vars)
	rehearsal := &engine.Rehearsal{Dir: s.dir, Cloud: &fake.Cloud{Home: s.home, Facts: scenario.Facts{}}, Vars: map[string]cty.Value{}}
	var problems diag.List
	for i, given := range all.Given {
		// The change may have removed what an earlier Given is about.
		if more := rehearsal.Cloud.Facts.Add(sealed, given); i >= len(earlier.Given) {
			problems = append(problems, more...)
		}
	}
	for _, v := range sealed.Config().Variables {
		if given, ok := all.Vars[v.Name]; ok {
			value, more := scenario.Constant(given)
			rehearsal.Vars[v.Name], problems = value, append(problems, more.At(v.Pos, v.Node.ID)...)
			delete(settings, v.Name)
		}
	}
	if problems != nil {
		return nil, problems
	}
	return runtime.New(declare, runtime.Options{Workspace: all.Workspace, Vars: settings, Backend: rehearsal})
}
