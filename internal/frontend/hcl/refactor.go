package hcl

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// target reads an address, which starts in the module.
func (m *module) target(e hcl.Expression) (addrs.Target, bool) {
	steps, problems := hcl.AbsTraversalForExpr(e)
	if !m.ok(problems) {
		return addrs.Target{}, false
	}
	return m.targetOf(steps, posOf(e.Range()))
}

func (m *module) targetOf(steps hcl.Traversal, pos diag.Pos) (addrs.Target, bool) {
	target, err := addrs.ParseTarget(spell(steps))
	if err != nil {
		m.errorf(pos, "", "%v", err)
	}
	return target, err == nil
}

func (m *module) moved(b *block) {
	from, fromOK := m.target(b.argument("from"))
	to, toOK := m.target(b.argument("to"))
	switch {
	case !fromOK || !toOK:
	case from.Resource.Mode != to.Resource.Mode || from.Resource.Mode == addrs.Ephemeral:
		m.errorf(b.pos, "", "%s cannot be moved to %s", from, to)
	case from.Resource.Mode == addrs.Managed: // A data source is read afresh at its new address.
		m.config.Moves = append(m.config.Moves, program.Move{Module: m.Addr, From: from, To: to, Pos: b.pos})
	}
}

// removed forgets, unless the block asks to destroy. That needs nothing but its provisioners.
func (m *module) removed(b *block) {
	target, ok := m.target(b.argument("from"))
	if !ok {
		return
	}
	target.Resource.Module = m.Addr.Unkeyed().Join(target.Resource.Module)
	switch destroys := m.flag(b.one("lifecycle"), "destroy"); {
	case target.Resource.Mode != addrs.Managed:
		m.errorf(b.pos, "Remove this block.", "%s is not a managed resource", target)
	case target.Key != addrs.NoKey || target.Resource.Module.Keyed():
		m.errorf(b.pos, "Leave out the keys.", "a removed block cannot name the single instance %s", target)
	case b.all("provisioner") != nil && (!destroys || target.IsModule()):
		m.errorf(b.pos, "", "a removed block can have provisioners only if it destroys a resource")
	case !destroys:
		m.config.Forgets = append(m.config.Forgets, program.Forget{Target: target, Pos: b.pos})
	default:
		m.later(func(s scope) { s.removal(b, target) })
	}
}

func (s scope) removal(b *block, target addrs.Target) {
	if target.IsModule() && s.config.ByCall[target.Resource.Module.Call()] != nil || s.config.ByAddr[target.Resource.Declaration()] != nil {
		s.errorf(b.pos, "Remove the declaration, or this block.", "%s is removed, but still declared", target)
	}
	s.hasEach, s.hasCount = true, true
	provisioners := s.provisioners(b)
	for _, p := range provisioners {
		if !p.OnDestroy {
			s.errorf(p.Pos, "Add when = destroy.", "the provisioner of a removed block can only run at destroy")
		}
	}
	if provisioners != nil {
		s.config.Removals = append(s.config.Removals, program.Removal{Resource: target.Resource.Declaration(), Provisioners: provisioners})
	}
}

func (m *module) imported(b *block) {
	if !m.isRoot() {
		m.errorf(b.pos, "Move it there, and start its address with "+string(m.Addr)+".", "an import block can only be in the root module")
		return
	}
	m.later(func(s scope) {
		imported := program.Import{Pos: b.pos, ForEach: s.expr(b.argument("for_each"))}
		s.hasEach = imported.ForEach != nil
		imported.ID = s.expr(b.argument("id"))
		if s.destination(s.native(b.argument("to")), &imported) {
			s.checkDestination(b, imported.To.Declaration())
			s.config.Imports = append(s.config.Imports, imported)
		}
	})
}

// destination reads an address whose keys may be expressions.
func (s scope) destination(e hcl.Expression, into *program.Import) bool {
	var keys []expr.Expr
	names, ok := 0, true
	var flatten func(hcl.Expression) hcl.Traversal
	follow := func(before, steps hcl.Traversal) hcl.Traversal {
		for i := range steps {
			if nameAt(steps, i) != "" {
				names++
			}
		}
		return slices.Concat(before, steps)
	}
	flatten = func(e hcl.Expression) hcl.Traversal {
		switch e := e.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			return follow(nil, e.Traversal)
		case *hclsyntax.RelativeTraversalExpr:
			return follow(flatten(e.Source), e.Traversal)
		case *hclsyntax.IndexExpr:
			// Each module and the resource take two names.
			steps := flatten(e.Collection)
			if ok = ok && names%2 == 0 && len(keys) < names/2; ok {
				keys = append(append(keys, make([]expr.Expr, names/2-1-len(keys))...), s.expr(e.Key))
			}
			return steps
		default:
			ok = false
			return nil
		}
	}
	target, err := addrs.ParseInstance(spell(flatten(e)))
	if !ok || err != nil || target.Resource.Mode != addrs.Managed {
		s.errorf(posOf(e.Range()), "", "to must be the address of one instance of a managed resource")
		return false
	}
	if into.To = target; keys != nil {
		into.Keys = slices.Concat(keys, make([]expr.Expr, names/2-len(keys)))
	}
	return true
}

func (s scope) checkDestination(b *block, to addrs.Declaration) {
	r, named := s.config.ByAddr[to], b.argument("provider")
	switch {
	case r == nil && !s.broken[to.Module]:
		s.errorf(b.pos, "Declare the resource.", "the import is for %s, which is not declared", to)
	case r != nil && named != nil:
		// The resource picks the instance.
		if name, _, ok := s.providerReference(named); ok && s.provider(name, posOf(named.Range())).Provider != r.Provider {
			s.errorf(posOf(named.Range()), "Remove the argument: an import uses its resource's provider.", "%s has another provider", to)
		}
	}
}
