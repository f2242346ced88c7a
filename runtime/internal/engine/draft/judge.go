package draft

import (
	"context"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
)

// judge asks the provider about declarations of one object, as a plan would, and reports nothing.
type judge struct {
	ctx     context.Context
	subject calls.Subject
	prior   provider.Object
}

// flaws is what keeps the first plan of a declaration from only importing.
type flaws struct {
	errors diag.List
	// planned is set once the declaration is valid, and differences then counts what the plan would change.
	planned     cty.Value
	differences int
}

func (f flaws) none() bool { return len(f.errors) == 0 && f.differences == 0 }

// compare is negative if f is the better one.
func (f flaws) compare(other flaws) int {
	if len(f.errors) != len(other.errors) {
		return len(f.errors) - len(other.errors)
	}
	return f.differences - other.differences
}

func (j judge) asking(ignored []string, errors *diag.List) *calls.Subject {
	s := j.subject
	s.Resource, s.Overhear = &program.Resource{}, func(problems diag.List) { *errors = append(*errors, problems.Only(diag.Error)...) }
	for _, name := range ignored {
		s.Resource.Lifecycle.IgnoreChanges = append(s.Resource.Lifecycle.IgnoreChanges, cty.GetAttrPath(name))
	}
	return &s
}

func (j judge) flawsOf(config cty.Value, ignored ...string) (f flaws) {
	s, c := j.asking(ignored, &f.errors), calls.Configuration{Value: config}
	if !s.Validate(j.ctx, c) {
		return f
	}
	if proposal, ok := s.Propose(j.ctx, j.prior, nil, c); ok {
		f.planned, f.differences = proposal.State, differences(j.prior.State, proposal.State)
	}
	return f
}

// created is what a configuration would make anew, or cty.NilVal if the provider cannot tell.
func (j judge) created(config cty.Value) cty.Value {
	s := j.asking(nil, new(diag.List))
	proposal, _ := s.Propose(j.ctx, provider.Object{State: s.Null()}, nil, calls.Configuration{Value: config})
	return proposal.State
}

// changed names the arguments and blocks in which a plan differs from the object.
func (j judge) changed(f flaws) []string {
	if f.differences == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.planned.Type().AttributeTypes())), func(name string) bool {
		a := j.subject.Schema.Block.Attributes[name]
		return objchange.Equal(j.prior.State.GetAttr(name), f.planned.GetAttr(name)) || a != nil && !a.Optional && !a.Required
	})
}

// differences counts leaves where it can, so that mending one of two in a block shows as progress.
func differences(a, b cty.Value) (count int) {
	if objchange.Equal(a, b) {
		return 0
	}
	if b.IsKnown() && !a.IsNull() && !b.IsNull() && a.Type().Equals(b.Type()) && a.CanIterateElements() && a.LengthInt() == b.LengthInt() {
		others := b.AsValueSlice()
		for i, one := range a.AsValueSlice() {
			count += differences(one, others[i])
		}
	}
	return max(1, count)
}
