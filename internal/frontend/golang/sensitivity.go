package golang

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/flow"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// sensitivity works out, without a provider, which values will carry a sensitive mark.
type sensitivity struct {
	program *Program
	// copies also counts the attributes in which a provider repeats a secret.
	copies  bool
	answers map[question]bool
	reached *expr.Memo[question, bool]
}

// question is about a part of a resource or of an expression.
type question struct {
	resource *program.Resource
	value    *program.Value
	e        expr.Expr
	part     string
}

func (p *Program) sensitivity(copies bool) sensitivity {
	return sensitivity{p, copies, map[question]bool{}, &expr.Memo[question, bool]{}}
}

// checkSecrets marks the outputs that a secret reaches, and refuses secrets where they would show.
func (p *Program) checkSecrets() {
	s := p.sensitivity(true)
	p.markCopies(s)
	secretKeys := func(pos diag.Pos, address string) {
		p.report(diag.Errorf(pos, "instance keys cannot be sensitive, since they show in addresses").On(address, "").
			Mend("Use other keys, or wrap them in infra.Nonsensitive if they may be shown. The values may be sensitive."))
	}
	for _, r := range p.config.Resources {
		if r.ForEach != nil && !r.Pos.IsHCL() && s.reaches(r.ForEach, flow.JustOutline) {
			secretKeys(r.Pos, r.Addr.String())
		}
	}
	for _, m := range p.config.Modules {
		if m.ForEach != nil && !m.Pos.IsHCL() && s.reaches(m.ForEach, flow.JustOutline) {
			secretKeys(m.Pos, string(m.Addr))
		}
	}
	for _, imported := range p.config.Imports {
		for _, e := range []expr.Expr{imported.ID, imported.Identity} {
			if e != nil && !imported.Pos.IsHCL() && s.reaches(e, nil) {
				p.report(diag.Errorf(imported.Pos, "what identifies an import cannot be sensitive, since it shows in the plan").
					On(imported.To.String(), "").Mend("Wrap it in infra.Nonsensitive if it may be shown, or use the import command."))
			}
		}
	}
	for _, output := range p.config.Outputs {
		if !output.Pos.IsHCL() {
			output.Sensitive = s.reaches(output.Value, nil)
		}
	}
	for _, output := range p.public {
		if output.Sensitive {
			p.report(diag.Errorf(output.Pos, "a secret reaches the output %q, but its field is not tagged as sensitive", output.Name).
				Mend("Tag it `corbel:\",sensitive\"`, so that the stacks that read it keep it hidden, in their exports too."))
		}
	}
}

// reaches reports whether the part of e, anything in it or anything around it is marked.
func (s sensitivity) reaches(e expr.Expr, p flow.Part) bool {
	return s.reached.Do(question{e: e, part: p.Key()}, func() bool { return s.reachesAnew(e, p) })
}

func (s sensitivity) reachesAnew(e expr.Expr, p flow.Part) bool {
	var traits expr.Traits
	switch e := e.(type) {
	case *expr.Secret:
		return true
	case *expr.Var:
		variable := s.program.variables[e.Name]
		return variable != nil && variable.Sensitive
	case *expr.Symbol:
		return s.inElement(e, p)
	case *expr.Ref:
		return s.inResource(e.Resource, p)
	case *expr.Named:
		if e.Definition == nil {
			return !p.IsOutline() && s.inLoaded(e)
		}
		return s.reaches(*e.Definition.Expr, p)
	case *expr.ModuleRef:
		if e.Results == nil {
			return !p.IsOutline() && s.inLoaded(e)
		}
		return s.inResults(e, p.OfElement())
	case *expr.Call:
		traits.Sensitive = e.Name == "sensitive"
	case *expr.Attr:
		traits = e.Traits
	case *expr.Splat:
		if !p.IsOutline() {
			traits = e.Traits
		}
	}
	found := traits.Sensitive || traits.HoldsSensitive && p.Untyped()
	flow.Trace(e, p, func(child expr.Expr, p flow.Part, _ flow.Influence) expr.Expr {
		found = found || s.reaches(child, p)
		return child
	})
	return found
}

// once answers each question once, which also ends the search on a cycle.
func (s sensitivity) once(q question, p flow.Part, answer func() bool) bool {
	q.part = p.Key()
	if _, asked := s.answers[q]; !asked {
		s.answers[q] = false
		s.answers[q] = answer()
	}
	return s.answers[q]
}

func (s sensitivity) inElement(symbol *expr.Symbol, p flow.Part) bool {
	if symbol.Of == nil || symbol.Role != expr.EachValue && symbol.Role != expr.LoopValue {
		return false
	}
	return s.once(question{e: symbol}, p, func() bool { return s.reaches(symbol.Of, p.Within(flow.AnyElement)) })
}

func (s sensitivity) inResults(module *expr.ModuleRef, p flow.Part) bool {
	for name, result := range module.Results {
		if inner, ok := p.OfMember(name); ok && s.reaches(*result.Expr, inner) {
			return true
		}
	}
	return false
}

func (s sensitivity) inResource(addr addrs.Declaration, p flow.Part) bool {
	r := s.program.config.ByAddr[addr]
	if r != nil && (r.ForEach != nil || r.Count != nil) {
		p = p.OfElement()
	}
	return s.inInstance(r, p)
}

func (s sensitivity) inInstance(r *program.Resource, p flow.Part) bool {
	return r != nil && (r.HoldsSensitive && p.Untyped() || s.once(question{resource: r}, p, func() bool {
		return s.inBody(r.Body, p) || s.copies && s.inCopy(r, p)
	}))
}

// inBody follows a secret into a resource, whose attributes keep the marks of its arguments.
func (s sensitivity) inBody(body expr.Body, p flow.Part) bool {
	if body.Loaded {
		return s.inLoadedBody(body, p)
	}
	for _, argument := range body.Arguments {
		if inner, ok := p.OfMember(argument.Name); ok && s.reaches(argument.Value, inner) {
			return true
		}
	}
	for _, block := range body.Blocks {
		inner, ok := p.OfMember(block.Name)
		if ok && (block.Dynamic != nil && s.reaches(block.Dynamic.Over, flow.JustOutline) || s.inBody(block.Body, inner.OfElement())) {
			return true
		}
	}
	return false
}
