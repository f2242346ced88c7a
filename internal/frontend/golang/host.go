package golang

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
)

// Host lets the HCL loader add to a scope. Its methods are those of hcl.Host, which this package does not import.
type Host struct {
	*Scope
	pos diag.Pos
}

// Host opens the scope to HCL, on behalf of the caller's line.
func (s *Scope) Host() Host { return Host{s, s.declare("HCL")} }

// Config is the program so far.
func (h Host) Config() *program.Config { return h.program.config }

// Module is the scope's.
func (h Host) Module() *program.Module { return h.module }

// Pos is the line that loads.
func (h Host) Pos() diag.Pos { return h.pos }

// Report adds a problem.
func (h Host) Report(problem diag.Diagnostic) { h.program.report(problem) }

// Later runs work once the program has returned.
func (h Host) Later(work func()) { h.program.later = append(h.program.later, work) }

// Given looks up a variable's value as a setting's is looked up.
func (h Host) Given(v *program.Variable) (cty.Value, diag.List) { return h.program.inputs.valueOf(v) }

// Require shares a requirement with the bindings of the same provider. RequireVersion does not replace these constraints.
func (h Host) Require(source addrs.Source, constraints ...program.Constraint) *program.Requirement {
	p, c := h.program, h.program.config
	i := slices.IndexFunc(c.Requirements, func(r *program.Requirement) bool { return r.Source.Matches(source) })
	if i < 0 {
		r := &requirement{Requirement: program.Requirement{Source: source}}
		p.requirements[source.Type] = cmp.Or(p.requirements[source.Type], r)
		i, c.Requirements = len(c.Requirements), append(c.Requirements, &r.Requirement)
	}
	required := c.Requirements[i]
	required.Source.Host = cmp.Or(required.Source.Host, source.Host)
	for _, constraint := range constraints {
		h.Later(func() {
			list := &required.Constraints
			if own := p.requirements[source.Type]; &own.Requirement == required && own.overrides != nil {
				list = &own.overrides
			}
			if !slices.Contains(*list, constraint) {
				*list = append(*list, constraint)
			}
		})
	}
	return required
}

// Configuration returns one of the root module.
func (h Host) Configuration(r *program.Requirement, alias string) *program.Provider {
	return h.program.configuration(r, alias)
}

// Inherited returns the nearest configuration that Using names, or else the default one.
func (h Host) Inherited(r *program.Requirement) *program.Provider {
	for m := h.module; m != nil; m = m.Parent {
		if i := slices.IndexFunc(m.Using, func(p *program.Provider) bool { return p.Requirement == r }); i >= 0 {
			return m.Using[i]
		}
	}
	return h.Configuration(r, "")
}

// AddVariable declares one of the root module.
func (h Host) AddVariable(v *program.Variable) {
	p := h.program
	p.nameInput(v, "the variable ")
	p.variables[v.Name], p.config.Variables = v, append(p.config.Variables, v)
}

// HasVariable reports whether either side declares one.
func (h Host) HasVariable(name string) bool { return h.program.variables[name] != nil }

// AddOutput declares one of the root module.
func (h Host) AddOutput(o *program.Output) {
	p := h.program
	if first := p.outputs[o.Name]; first != nil {
		p.duplicate(o.Pos, "the output "+o.Name, first.Pos)
	}
	p.outputs[o.Name], p.config.Outputs = o, append(p.config.Outputs, o)
}

// Referrer is Host for what declares nothing, and so may be used inside a callback.
func (s *Scope) Referrer() Host { return Host{s, govalue.Caller()} }
