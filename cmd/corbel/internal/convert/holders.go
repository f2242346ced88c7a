package convert

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// holder is a place in a module where an expression is written.
type holder struct {
	e *expr.Expr
	// owner and name, which may be empty, say what it belongs to.
	owner, name string
	// marked is as for a secret that is written there.
	marked bool
}

// findHolders lists those of each module. It returns the trees of the inputs' defaults, which the configuration has only as values.
func (x *extraction) findHolders(secretArguments map[*program.Node][]string) map[*program.Variable]*expr.Expr {
	open, fallbacks := exposed(x.Config, secretArguments), map[*program.Variable]*expr.Expr{}
	add := func(m *program.Module, h holder) { x.holders[m] = append(x.holders[m], h) }
	var inBody func(m *program.Module, n *program.Node, owner string, body expr.Body)
	inBody = func(m *program.Module, n *program.Node, owner string, body expr.Body) {
		for i, argument := range body.Arguments {
			add(m, holder{&body.Arguments[i].Value, owner, argument.Name, slices.Contains(secretArguments[n], argument.Name)})
		}
		for _, block := range body.Blocks {
			if block.Dynamic != nil {
				add(m, holder{&block.Dynamic.Over, owner, "", false})
			}
			inBody(m, n, owner, block.Body)
		}
	}
	for _, r := range x.Resources {
		m := x.ByCall[r.Addr.Module]
		add(m, holder{&r.ForEach, r.Addr.Type + "_" + r.Addr.Name, "", false})
		inBody(m, r.Node, r.Addr.Type+"_"+r.Addr.Name, r.Body)
		for _, p := range r.Provisioners {
			inBody(m, nil, r.Addr.Type+"_"+r.Addr.Name, p.Body)
		}
	}
	for _, p := range x.Providers {
		inBody(x.ByCall[p.Addr.Module.Call()], p.Node, p.Addr.Source.Type+"_"+p.Addr.Alias, p.Body)
	}
	for _, m := range x.Modules[1:] {
		add(m.Parent, holder{&m.ForEach, m.Name, "", false})
	}
	for _, v := range x.Values {
		if v.Variable == nil {
			add(v.Module, holder{&v.Expr, "", v.Addr.Name, !open[v.Node]})
			continue
		}
		fallbacks[v.Variable] = new(x.defaults[v.Variable])
		add(v.Module, holder{fallbacks[v.Variable], "", v.Addr.Name, !open[v.Node]})
		add(v.Module.Parent, holder{&v.Expr, v.Module.Name, v.Addr.Name, !open[v.Node]})
	}
	for _, o := range x.Outputs {
		add(x.Modules[0], holder{&o.Value, "", o.Name, o.Sensitive})
	}
	return fallbacks
}

// withLiterals rewrites those of e. replace is told the nearest key or name, and whether the literal stands right under it.
func withLiterals(e expr.Expr, name string, replace func(literal *expr.Literal, name string, direct bool) expr.Expr) expr.Expr {
	var visit func(e expr.Expr, name string, direct bool) expr.Expr
	visit = func(e expr.Expr, name string, direct bool) expr.Expr {
		if literal, ok := e.(*expr.Literal); ok {
			return replace(literal, name, direct)
		} else if e == nil {
			return nil
		}
		object, _ := e.(*expr.Object)
		_, isChoice := e.(*expr.Conditional)
		i := -1
		return expr.Rewrite(e, func(child expr.Expr) expr.Expr {
			if i++; object != nil {
				return visit(child, object.Items[i].Key, true)
			}
			return visit(child, name, direct && isChoice)
		})
	}
	return visit(e, name, true)
}
