// Package why traces each planned change back to the edit or the drift that caused it.
//
// It follows the expression of an argument that changes down to the parts of other objects that it reads, and
// takes the first of those that differs from what the state held. Where none does, the argument itself was edited.
package why

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Explainer serves all rounds of a run, so that a chain can lead into an earlier one.
type Explainer struct {
	config *program.Config
	// subjects are the instances that have been planned, and the lists have them in that order.
	subjects   map[addrs.Instance]*subject
	inOrder    []*subject
	byResource map[addrs.Resource][]*subject
	byNode     [][]*subject
	// lastRead holds what data sources had read before the run.
	lastRead  map[addrs.Instance]*state.Object
	positions map[diag.Pos]string
	// createsFirstFor is by node.
	createsFirstFor []*program.Resource
}

// New takes note of a state before it is planned on.
func New(c *program.Config, stored *state.State) *Explainer {
	e := &Explainer{
		config: c, subjects: map[addrs.Instance]*subject{}, byResource: map[addrs.Resource][]*subject{}, byNode: make([][]*subject, len(c.Nodes)),
		lastRead: map[addrs.Instance]*state.Object{}, positions: map[diag.Pos]string{}, createsFirstFor: createBeforeDestroySources(c),
	}
	for addr, object := range stored.Objects {
		if addr.Instance.Resource.Mode == addrs.Data {
			e.lastRead[addr.Instance] = object
		}
	}
	return e
}

// round is the explaining of one plan. What it remembers holds for that plan's values only.
type round struct {
	*Explainer
	number    int
	table     *values.Table
	evaluator *eval.Evaluator
	scope     eval.Scope
	memory
	// needs is by node.
	needs [][]*program.Resource
}

// Explain fills in the Why of a plan's changes. reads are the data sources that planning has read, and table holds the planned values.
func (e *Explainer) Explain(p *plan.Plan, reads []*plan.Change, evaluator *eval.Evaluator, table *values.Table) {
	for _, c := range reads {
		e.add(c)
	}
	for _, c := range p.Changes {
		e.add(c)
	}
	e.addDroppedReads(p)
	for _, drift := range p.Drift {
		if s := e.subjects[drift.Addr.Instance]; s != nil {
			s.drift = drift
		}
	}
	r := &round{Explainer: e, number: p.Round, table: table, evaluator: evaluator, scope: evaluator.Scope(table), memory: newMemory()}
	r.findNeeds()
	for _, c := range p.Changes {
		if !c.Visible() {
			continue
		}
		switch s := e.subjects[c.Addr.Instance]; {
		case s == nil || p.Mode != plan.Normal:
		case s.Change == c:
			c.Why.Links = r.links(s)
		case s.Action == plan.CreateThenDelete && s.DeleteWaits:
			// This is the other half of an earlier round's replacement.
			c.Why.Links = s.Why.Deciding()
		}
		if declared := e.config.ByAddr[c.Addr.Instance.Declaration()]; declared != nil {
			r.describe(c, declared)
		}
	}
}

func (e *Explainer) add(c *plan.Change) {
	if c.Addr.Deposed != "" {
		return
	}
	addr := c.Addr.Instance
	s := &subject{Change: c, resource: e.config.ByAddr[addr.Declaration()], lastRead: e.lastRead[addr]}
	if earlier := e.subjects[addr]; earlier != nil {
		// An earlier round has only moved it, or left its delete waiting.
		*earlier = *s
		return
	}
	e.subjects[addr], e.byResource[addr.Resource] = s, append(e.byResource[addr.Resource], s)
	if e.inOrder = append(e.inOrder, s); s.resource != nil && (!s.isData() || s.Action != plan.Delete) {
		e.byNode[s.resource.Node.Index] = append(e.byNode[s.resource.Node.Index], s)
	}
}

// addDroppedReads adds the instances of data sources that are no longer declared, which no plan lists.
func (e *Explainer) addDroppedReads(p *plan.Plan) {
	none := cty.NullVal(cty.DynamicPseudoType)
	for _, addr := range slices.SortedFunc(maps.Keys(e.lastRead), addrs.Instance.Compare) {
		if e.subjects[addr] == nil && p.State.Objects[addr.Current()] == nil {
			e.add(&plan.Change{Addr: addr.Current(), Action: plan.Delete, Before: none, After: none})
		}
	}
}

func (r *round) describe(c *plan.Change, declared *program.Resource) {
	c.Why.Pos = r.spell(declared.Pos)
	if source := r.createsFirstFor[declared.Node.Index]; c.Action == plan.CreateThenDelete && source != nil && source != declared {
		c.Why.CreatesFirstFor, c.Why.CreatesFirstAt = source.Addr, r.spell(source.Pos)
	}
	for _, needed := range r.needs[declared.Node.Index] {
		c.Why.Needs = append(c.Why.Needs, needed.Addr)
	}
}

// spell also leads up from the working directory where that is shorter, since a plan is read on other machines.
func (e *Explainer) spell(pos diag.Pos) string {
	if _, ok := e.positions[pos]; !ok {
		short := diag.Pos{File: pos.File, Line: pos.Line}
		if dir, err := os.Getwd(); err == nil {
			if relative, err := filepath.Rel(dir, pos.File); err == nil && len(relative) < len(pos.File) {
				short.File = relative
			}
		}
		e.positions[pos] = short.String()
	}
	return e.positions[pos]
}
