package link

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

const foreign = "Handles and variables belong to the run of the program that made them. Do not keep them in globals."

func (l *linker) references(from *program.Node, e expr.Expr, attribute string, pos diag.Pos) {
	l.referencesFor(program.General, from, e, attribute, pos)
}

// referencesFor adds an edge for all that e refers to, and reports the mistakes that it carries.
func (l *linker) referencesFor(role program.Role, from *program.Node, e expr.Expr, attribute string, pos diag.Pos) {
	if e == nil {
		return
	}
	l.walk++
	l.eachLeaf(e, func(leaf expr.Expr) {
		to := l.resolve(from, leaf, attribute, pos)
		if to != nil && l.seen[to] != l.walk && (to != from || !validates(from)) {
			l.seen[to] = l.walk
			from.Edges = append(from.Edges, program.Edge{To: to, Kind: program.ReferenceEdge, Role: role, Attribute: attribute, Pos: pos})
		}
	})
}

// validates reports whether a node is a variable, whose validations refer to itself.
func validates(n *program.Node) bool {
	return n.Variable != nil || n.Value != nil && n.Value.Variable != nil
}

func isLeaf(e expr.Expr) bool {
	switch e := e.(type) {
	case *expr.Ref, *expr.Var, *expr.Named, *expr.ModuleRef, *expr.Invalid:
		return true
	case *expr.Symbol:
		return e.Module != addrs.Root
	default:
		return false
	}
}

// eachLeaf visits the references, the symbols of modules and the mistakes in e. An operation that is met again is not walked again.
func (l *linker) eachLeaf(e expr.Expr, visit func(expr.Expr)) {
	switch e := e.(type) {
	case *expr.Literal, *expr.Secret:
		return
	case *expr.Attr:
		l.eachLeaf(e.X, visit)
		return
	}
	if isLeaf(e) {
		visit(e)
		return
	}
	if _, symbol := e.(*expr.Symbol); symbol {
		return
	}
	if !l.met[e] {
		l.met[e] = true
		l.require(e)
		expr.Children(e, func(child expr.Expr) { l.eachLeaf(child, visit) })
		return
	}
	l.config.Shared[e] = true
	for _, leaf := range l.leavesOf(e) {
		visit(leaf)
	}
}

func (l *linker) leavesOf(shared expr.Expr) []expr.Expr {
	if leaves, ok := l.leaves[shared]; ok {
		return leaves
	}
	var leaves []expr.Expr
	visited := map[expr.Expr]bool{}
	var visit func(expr.Expr) bool
	visit = func(e expr.Expr) bool {
		if visited[e] {
			return false
		}
		visited[e] = true
		if isLeaf(e) {
			leaves = append(leaves, e)
		}
		known, done := l.leaves[e]
		for _, leaf := range known {
			visit(leaf)
		}
		return !done
	}
	expr.Walk(shared, visit)
	l.leaves[shared] = leaves
	return leaves
}

// resolve returns the node that a leaf refers to, or else reports why there is none.
func (l *linker) resolve(from *program.Node, leaf expr.Expr, attribute string, pos diag.Pos) *program.Node {
	var missing string
	var within *program.Module
	var to *program.Node
	switch leaf := leaf.(type) {
	case *expr.Invalid:
		l.problems = append(l.problems, leaf.Problem.On(from.ID, attribute))
		return nil
	case *expr.Symbol:
		if !leaf.Module.Contains(l.reader) {
			l.problems = append(l.problems, diag.Errorf(pos, "it uses the key or the element of %s from outside that module", leaf.Module).
				On(from.ID, attribute).Mend("Declare it in the scope that the function at %s is given, or return the value from that function.", leaf.Pos))
		}
		return nil
	case *expr.Var:
		if to = l.variables[leaf.Name]; to == nil {
			missing = "var." + leaf.Name
		}
	case *expr.Ref:
		if r := l.config.ByAddr[leaf.Resource]; r == nil {
			missing = leaf.Resource.String()
		} else {
			to, within = r.Node, r.Module
		}
	case *expr.Named:
		if v := l.config.ByValue[leaf.Value]; v == nil {
			missing = leaf.Value.String()
		} else if to, within = v.Node, v.Module; v.Addr.Kind == addrs.Result {
			within = v.Module.Parent
		}
	case *expr.ModuleRef:
		if m := l.config.ByCall[leaf.Module]; m == nil {
			missing = string(leaf.Module)
		} else {
			to, within = l.end(m), m.Parent
		}
	}
	if to == nil && l.whole {
		l.problems = append(l.problems, diag.Errorf(pos, "it refers to %s, which is not declared", missing).On(from.ID, attribute).Mend(foreign))
	}
	if within != nil && within.Repeated != nil && !within.Repeated.Addr.Contains(l.reader) {
		l.problems = append(l.problems, diag.Errorf(pos, "it refers to %s from outside %s, which has instances", to.ID, within.Repeated.Addr).
			On(from.ID, attribute).Mend("Return the value from the module's function, and pick an instance of the result."))
	}
	return to
}
