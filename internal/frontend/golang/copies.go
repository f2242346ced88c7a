package golang

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/flow"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// naming lists the arguments that providers make an id or an arn from.
var naming = []string{"name", "name_prefix", "prefix", "bucket", "identifier"}

// inCopy follows a secret from an argument into the computed attribute that repeats it.
func (s sensitivity) inCopy(r *program.Resource, p flow.Part) bool {
	if len(p) == 0 {
		return false
	}
	name, rest := flow.MemberName(p[0]), p[1:]
	if name == "id" || name == "arn" {
		return slices.ContainsFunc(naming, func(argument string) bool { return s.inBody(r.Body, flow.Part{argument}) })
	}
	from, ok := marks.CopyIn(r.Addr.Type, name)
	return ok && (s.inBody(r.Body, rest.Within(from.Argument)) ||
		from.Setting != "" && !rest.IsOutline() && s.inBody(r.Provider.Body, flow.Part{from.Setting}))
}

// markCopies calls sensitive on what is read from such an attribute, wherever it is stored.
// The engine would hide it anyway, but OpenTofu must be told.
func (p *Program) markCopies(withCopies sensitivity) {
	marked := p.sensitivity(false)
	var unmarked []*expr.Expr
	var positions []diag.Pos
	find := func(e *expr.Expr, pos diag.Pos) {
		if withCopies.reaches(*e, nil) {
			unmarked, positions = append(unmarked, e), append(positions, pos)
		}
	}
	var inBody func(expr.Body, diag.Pos)
	inBody = func(body expr.Body, pos diag.Pos) {
		for i := range body.Arguments {
			find(&body.Arguments[i].Value, pos)
		}
		for _, block := range body.Blocks {
			inBody(block.Body, pos)
		}
	}
	for _, r := range p.config.Resources {
		if !r.Body.Loaded {
			inBody(r.Body, r.Pos)
		}
	}
	for _, v := range p.config.Values {
		if v.Variable != nil && v.Expr != nil && !v.Pos.IsHCL() && v.Module.Source != nil {
			find(&v.Expr, v.Pos)
		}
	}
	// All is decided before anything changes, so that the order of declarations does not count.
	var done govalue.Rewrites[expr.Expr]
	var mark func(expr.Expr, diag.Pos) expr.Expr
	mark = func(e expr.Expr, pos diag.Pos) expr.Expr {
		return done.Do(e, e, func() expr.Expr {
			switch e.(type) {
			case *expr.Object, *expr.Tuple:
				return expr.Rewrite(e, func(member expr.Expr) expr.Expr { return mark(member, pos) })
			}
			if withCopies.reaches(e, nil) && !marked.reaches(e, nil) {
				return &expr.Call{Name: "sensitive", Args: []expr.Expr{e}, Pos: pos}
			}
			return e
		})
	}
	next := make([]expr.Expr, len(unmarked))
	for i, e := range unmarked {
		next[i] = mark(*e, positions[i])
	}
	for i, e := range unmarked {
		*e = next[i]
	}
}
