package planner

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
)

// targetSet answers at a cost that does not grow with the resources that it names.
type targetSet struct {
	modules []addrs.Target
	// keys holds NoKey for a whole resource.
	keys    map[addrs.Resource][]addrs.Key
	touches func(addrs.Declaration) bool
}

func newTargetSet(targets []addrs.Target) targetSet {
	set := targetSet{keys: map[addrs.Resource][]addrs.Key{}, touches: addrs.Touching(targets)}
	for _, target := range targets {
		if target.IsModule() {
			set.modules = append(set.modules, target)
		} else {
			set.keys[target.Resource] = append(set.keys[target.Resource], target.Key)
		}
	}
	return set
}

func (s targetSet) contains(i addrs.Instance) bool {
	return slices.ContainsFunc(s.keys[i.Resource], func(key addrs.Key) bool { return key == addrs.NoKey || key == i.Key }) ||
		slices.ContainsFunc(s.modules, func(module addrs.Target) bool { return module.Contains(i) })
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
	return r != nil && p.nodes[r.Node.Index].whole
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
	selected, needed := make([]bool, len(nodes)), make([]bool, len(nodes))
	for _, r := range p.Config.Resources {
		if selected[r.Node.Index] = p.targets.touches(r.Addr); selected[r.Node.Index] {
			for _, edge := range r.Node.Edges {
				needed[edge.To.Index] = true
			}
		}
	}
	for _, o := range p.objects {
		if p.targeted(o.addr.Instance) && o.provider != nil && o.provider.Config.Node != nil {
			needed[o.provider.Config.Node.Index] = true
		}
	}
	p.Config.AddDependencies(needed)
	partial := p.Config.WithDependents(func(n *program.Node) bool {
		return n.Kind == program.ResourceNode && !needed[n.Index] && !p.targets.containsAll(n.Resource)
	})
	for i, n := range nodes {
		p.nodes[i].whole = needed[i]
		selected[i] = selected[i] || needed[i] || (n.Kind == program.OutputNode || n.Kind == program.CheckNode) && !partial[i]
	}
	// That adds only the values between the outputs and their resources.
	p.Config.AddDependencies(selected)
	return selected
}

// warnOfIdleTargets catches misspelt addresses, which would otherwise look like nothing to do.
func (p *planner) warnOfIdleTargets() {
	what := "the target"
	if len(p.Excludes) > 0 {
		what = "the excluded address"
	}
	for _, target := range slices.Concat(p.Targets, p.Excludes) {
		one := newTargetSet([]addrs.Target{target})
		if p.Config.ByAddr[target.Resource.Declaration()] == nil &&
			!slices.ContainsFunc(p.Config.Resources, func(r *program.Resource) bool { return one.touches(r.Addr) }) &&
			!slices.ContainsFunc(p.objects, func(o *storedObject) bool { return target.Contains(o.addr.Instance) }) {
			p.Report.Add(diag.Warnf(diag.Pos{}, "%s %s matches nothing in the program or the state", what, target))
		}
	}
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
