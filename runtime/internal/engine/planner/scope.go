package planner

import (
	"context"
	"maps"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// targetSet answers at a cost that does not grow with the resources that it names.
type targetSet struct {
	modules []addrs.Target
	// keys holds NoKey for a whole resource.
	keys    map[addrs.Resource][]addrs.Key
	touches func(addrs.Declaration) bool
	// named holds the module instances in which the set names a resource.
	named map[addrs.Declaration]extent
}

func newTargetSet(targets []addrs.Target) targetSet {
	set := targetSet{keys: map[addrs.Resource][]addrs.Key{}, touches: addrs.Touching(targets), named: map[addrs.Declaration]extent{}}
	for _, target := range targets {
		if target.IsModule() {
			set.modules = append(set.modules, target)
		} else {
			set.keys[target.Resource] = append(set.keys[target.Resource], target.Key)
			r := target.Resource.Declaration()
			set.named[r] = set.named[r].with(target.Resource.Module.Around(r.Module))
		}
	}
	return set
}

func (s targetSet) contains(i addrs.Instance) bool {
	return slices.ContainsFunc(s.keys[i.Resource], func(key addrs.Key) bool { return key == addrs.NoKey || key == i.Key }) ||
		slices.ContainsFunc(s.modules, func(module addrs.Target) bool { return module.Contains(i) })
}

// extentOf returns the module instances in which the set has any instance of a node's resource.
func (s targetSet) extentOf(n *program.Node) extent {
	if n.Kind != program.ResourceNode {
		return nil
	}
	r := n.Resource.Addr
	e := maps.Clone(s.named[r])
	for _, target := range s.modules {
		if module := target.Resource.Module; module.Call().Contains(r.Module) {
			e = e.with(module.Around(r.Module))
		}
	}
	return e
}

// containsAll reports whether the set has every instance that a resource can have.
func (s targetSet) containsAll(r *program.Resource) bool {
	if r.Module.Repeated == nil {
		return s.contains(r.Addr.Unkeyed().Instance(addrs.NoKey))
	}
	// A target picks all instances of a repeated module only by ending at or above it.
	outermost := r.Module.Repeated
	for outermost.Parent.Repeated != nil {
		outermost = outermost.Parent.Repeated
	}
	return slices.ContainsFunc(s.modules, func(module addrs.Target) bool { return module.Resource.Module.Contains(outermost.Addr.Unkeyed()) })
}

// targeted reports whether the request itself names an instance, or else names none and does not exclude it.
func (p *planner) targeted(i addrs.Instance) bool {
	if len(p.Excludes) > 0 {
		return !p.excludes(i)
	}
	return len(p.Targets) == 0 || p.targets.contains(i)
}

// covers reports whether the request names an instance or needs it.
func (p *planner) covers(i addrs.Instance) bool {
	if p.targeted(i) {
		return true
	}
	r := p.Config.ByAddr[i.Declaration()]
	return r != nil && p.nodes[r.Node.Index].needed.contains(i.Resource.Module)
}

// selectNodes returns the nodes that are targeted, those that they need, and the outputs that need no others.
func (p *planner) selectNodes() []bool {
	nodes := p.Config.Nodes
	if len(p.Excludes) > 0 {
		return p.selectUnexcluded()
	}
	if len(p.Targets) == 0 {
		return slices.Repeat([]bool{true}, len(nodes))
	}
	for _, o := range p.objects {
		if p.targeted(o.addr.Instance) && o.provider != nil && o.provider.Config.Node != nil {
			p.nodes[o.provider.Config.Node.Index].needed = extent{addrs.Root: true}
		}
	}
	selected := make([]bool, len(nodes))
	for i, n := range slices.Backward(nodes) {
		named, needed := p.targets.extentOf(n), p.nodes[i].needed
		selected[i] = len(named)+len(needed) > 0
		for _, edge := range n.Edges {
			other := &p.nodes[edge.To.Index]
			other.needed = other.needed.across(edge, named, edge.To).across(edge, needed, edge.To)
		}
	}
	partial := p.Config.WithDependents(func(n *program.Node) bool {
		return n.Kind == program.ResourceNode && !p.nodes[n.Index].needed.everywhere() && !p.targets.containsAll(n.Resource)
	})
	for i, n := range nodes {
		selected[i] = selected[i] || (n.Kind == program.OutputNode || n.Kind == program.CheckNode) && !partial[i]
	}
	// That adds only the values between the outputs and their resources.
	p.Config.AddDependencies(selected)
	return selected
}

// checkAddresses catches misspelt ones. Such a target would look like nothing to do,
// and such an exclusion would let the plan change what it was meant to leave alone.
func (p *planner) checkAddresses(context.Context) {
	if p.plan.Round > 1 {
		return
	}
	for _, target := range p.Targets {
		if !p.matchesAny(target) {
			p.Report.Add(diag.Warnf(diag.Pos{}, "the target %s matches nothing in the program or the state", target))
		}
	}
	for _, excluded := range p.Excludes {
		if !p.matchesAny(excluded) {
			p.Report.Add(diag.Errorf(diag.Pos{}, "the excluded address %s matches nothing in the program or the state", excluded).
				Mend("Correct it, or leave it out. The command `state list` shows the stored addresses."))
		}
	}
}

// matchesAny reports whether an address names a stored object, or an instance that the program may have.
func (p *planner) matchesAny(target addrs.Target) bool {
	one := newTargetSet([]addrs.Target{target})
	hasKeys := target.Key != addrs.NoKey || target.Resource.Module.Keyed()
	declares := func(r *program.Resource) bool {
		switch instances := p.nodes[r.Node.Index].instances; {
		case !one.touches(r.Addr) || hasKeys && p.Mode != plan.Normal:
			return false
		case !hasKeys || instances == nil:
			return true
		default:
			return slices.ContainsFunc(instances.Places, func(place values.Place) bool { return target.Contains(place.Of(r)) })
		}
	}
	return slices.ContainsFunc(p.Config.Resources, declares) ||
		slices.ContainsFunc(p.objects, func(o *storedObject) bool { return target.Contains(o.addr.Instance) })
}

// checkReplacements refuses to report success for a replacement that will not be made.
func (p *planner) checkReplacements() {
	for _, addr := range p.Replace {
		r := p.Config.ByAddr[addr.Declaration()]
		if !p.awaited(addr) && (r == nil || r.Addr.Mode != addrs.Managed || !p.covers(addr) || p.drops(r, addr)) {
			p.Report.Add(diag.Errorf(diag.Pos{}, "%s cannot be replaced: the plan has no such instance", addr).
				Mend("Name one instance of a managed resource, with its key if it has one."))
		}
	}
}
