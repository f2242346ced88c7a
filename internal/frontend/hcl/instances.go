package hcl

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// repeatProvider takes in a provider block's for_each. As in OpenTofu, its keys are known before there is a graph.
func (m *module) repeatProvider(b *block, p *program.Provider) {
	e := b.argument("for_each")
	if e == nil {
		return
	}
	if p.Addr.Alias == "" {
		m.errorf(posOf(e.Range()), "Resources pick an instance with provider = NAME.ALIAS[KEY].", "a provider block with for_each needs an alias")
		return
	}
	p.ForEach = expr.Null
	m.later(func(s scope) { p.ForEach = s.expr(e) })
	collection, problems := m.secretStatic(e)
	if problems == nil {
		var instances []eval.Instance
		instances, _, problems = eval.New(m.workingDir).Scope(eval.Unknowns{}).Expand(program.Repetition{ForEach: &expr.Literal{Value: collection}})
		for _, instance := range instances {
			p.Keys = append(p.Keys, instance.Key)
		}
	}
	m.report(problems.At(posOf(e.Range()), "")...)
}

// providerReference reads NAME, NAME.ALIAS or NAME.ALIAS[KEY]. key is nil but for the last.
func (m *module) providerReference(written hcl.Expression) (name string, key hcl.Expression, ok bool) {
	e := m.unquoted(written)
	if index, computed := e.(*hclsyntax.IndexExpr); computed {
		e, key = index.Collection, index.Key
	}
	steps, problems := hcl.AbsTraversalForExpr(e)
	if literal, keyed := keyAt(steps, 2); keyed && len(steps) == 3 && key == nil {
		steps, key = steps[:2], &hclsyntax.LiteralValueExpr{Val: literal, SrcRange: written.Range()}
	}
	if problems != nil || len(steps) > 2 || nameAt(steps, len(steps)-1) == "" || key != nil && len(steps) < 2 {
		m.errorf(posOf(written.Range()), "", "a provider is named as NAME, NAME.ALIAS or NAME.ALIAS[KEY]")
		return "", nil, false
	}
	return spell(steps), key, true
}

// choose resolves the provider that a resource names, or that a call passes. r is how that block repeats.
// The key is evaluated for each instance of a resource, so the each and count of a call are those of its module.
func (m *module) choose(e hcl.Expression, r *program.Repetition, called addrs.Call) (choice, bool) {
	name, key, ok := m.providerReference(e)
	if !ok {
		return choice{}, false
	}
	pos := posOf(e.Range())
	chosen := m.provider(name, pos)
	picked := chosen.key != nil
	if key != nil {
		chosen.key = new(expr.Expr)
	}
	// Another included directory may be yet to declare the provider.
	m.later(func(s scope) {
		switch repeats := chosen.ForEach != nil && !picked; {
		case repeats && key == nil:
			m.errorf(pos, "Pick one, as in "+name+"[each.key].", "the provider %s has for_each, and so several instances", name)
		case key == nil:
		case repeats:
			s = s.within(*r)
			s.called = called
			*chosen.key = s.expr(key)
		case chosen.Declared:
			m.errorf(pos, "Remove the key.", "the provider %s has no for_each here, and so takes no key", name)
		}
	})
	return chosen, true
}
