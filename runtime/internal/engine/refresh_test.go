package engine_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/runtime/internal/engine/planner"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// List leaves out the objects for which intercept fails "offer ID".
func (p *process) List(_ context.Context, request provider.ListRequest, each func(provider.Listed) bool) diag.List {
	problems := p.call("list", request.TypeName)
	p.mu.Lock()
	objects := maps.Clone(p.objects)
	p.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(objects)) {
		if object := objects[id]; object.host == p.host && p.call("offer", id) == nil {
			if request.Limit--; !each(provider.Listed{Identity: identityOf(object.state), State: object.state}) || request.Limit == 0 {
				break
			}
		}
	}
	return problems
}

// network is a base, a child that is made from it, and bystanders.
func network(value string, options ...infra.ResourceOption) declarations {
	return func(s *infra.Scope) {
		base := thing(s, "a", Thing{Value: str("base")}, options...)
		thing(s, "child", Thing{Key: base.Output, Value: str(value)})
		for i := range 5 {
			thing(s, fmt.Sprint("other", i), Thing{Value: infra.Read(s, fmt.Sprint("look", i), Look{Name: str(fmt.Sprint(i))}).Output})
		}
	}
}

func TestChangedReadsWhatChangesAndWhatThatIsMadeFromAndAsksNothingTwice(t *testing.T) {
	s := newStack(t)
	s.apply(network("1"))
	s.request.Refresh = planner.ReadChanged
	assert.Equal(t, 7, s.plan(network("1")).Unread)
	assert.Empty(t, s.log("read"))

	announced := 0
	s.options.Event = func(e plan.Event) {
		if e.Kind == plan.StepFinished {
			announced++
		}
	}
	planned := s.plan(network("2"))
	assert.Equal(t, list("update fake_thing.child"), actions(planned))
	assert.Equal(t, 5, planned.Unread)
	assert.ElementsMatch(t, list("read a-1", "read child-1"), s.log("read"))
	assert.Len(t, s.log("upgrade", "validate", "plan"), 3*7)
	assert.Len(t, s.log("look"), 5)
	assert.Equal(t, 2+5, announced)

	s.editA("value", cty.StringVal("drifted"))
	assert.Equal(t, list("update fake_thing.a", "delete-then-create fake_thing.child"), actions(s.plan(network("2"))))
}

func TestChangedTakesBackAnErrorThatAReadDisproves(t *testing.T) {
	keyed := func(key string) declarations {
		return func(s *infra.Scope) { thing(s, "a", Thing{Key: str(key)}, infra.PreventDestroy()) }
	}
	s := newStack(t)
	s.apply(keyed("old"))
	s.request.Refresh = planner.ReadChanged
	s.fail(keyed("new"), "it has PreventDestroy")
	s.editA("key", cty.StringVal("new"))
	s.converged(keyed("new"))
}

func TestGuardsAgainstLostObjectsHoldUnderEveryRefresh(t *testing.T) {
	at := func(host string, p declarations) declarations {
		return func(s *infra.Scope) {
			infra.Configure(s, Fake{Host: str(host)})
			p(s)
		}
	}
	for name, refresh := range map[string]planner.Refresh{"changed": planner.ReadChanged, "bulk": planner.ReadBulk} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t)
			s.apply(at("here", network("1", infra.PreventDestroy())))
			s.request.Refresh = refresh
			s.fail(at("there", network("1")), "its settings have changed")
			delete(s.objects, "a-1")
			s.fail(at("here", network("2", infra.PreventDestroy())), "does not find fake_thing.a, and PreventDestroy is set")
		})
	}
}

func TestBulkReadsWhatTheListLeavesOutOrShowsChanged(t *testing.T) {
	s := newStack(t)
	s.apply(network("1"))
	s.request.Refresh = planner.ReadBulk
	s.converged(network("1"))
	assert.Equal(t, list("list fake_thing"), s.log("list", "read"))

	s.failOn("offer other1-1")
	s.editA("tags", cty.MapVal(map[string]cty.Value{"by": cty.StringVal("hand")}))
	delete(s.objects, "other2-1")
	assert.Equal(t, list("update fake_thing.a", "delete-then-create fake_thing.child", "create fake_thing.other2"), actions(s.plan(network("1"))))
	assert.ElementsMatch(t, list("read a-1", "read other1-1", "read other2-1"), s.log("read"))

	s.failOn("list fake_thing")
	s.plan(network("1"))
	assert.Len(t, s.log("read"), 7)
	require.Len(t, s.warnings, 1)
	assert.Contains(t, s.warnings[0].Summary, "cannot list fake_thing")
}

func TestBulkGivesUpOnAListOfStrangers(t *testing.T) {
	s := newStack(t)
	s.apply(network("1"))
	for i := range 1000 {
		id := fmt.Sprint("0-stranger-", i)
		s.objects[id] = remote{state: with(s.objects["a-1"].state, "id", cty.StringVal(id))}
	}
	s.request.Refresh = planner.ReadBulk
	s.converged(network("1"))
	assert.Len(t, s.log("offer"), 170)
	assert.Len(t, s.log("read"), 7)
}
