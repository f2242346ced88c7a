package hcl

import (
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
	"github.com/corbel-iac/corbel/internal/suggest"
)

// Function is a call that Go makes by name.
func Function(pos diag.Pos, name string, args []expr.Expr) expr.Expr {
	if _, exists := funcs.Lookup(name); !exists {
		return &expr.Invalid{Problem: diag.Errorf(pos, "there is no function %q", name).Mend("%s", suggest.DidYouMean(name, funcs.Names()))}
	}
	return Plain(&expr.Call{Name: name, Args: args, Pos: pos})
}

// Snippet translates an expression that a Go program holds, in which _1 stands for the first of args.
func Snippet(pos diag.Pos, source string, args []expr.Expr) expr.Expr {
	host := &firstProblem{}
	s := scope{module: &module{loader: &loader{host: host}, source: &program.Source{}}}
	if tooNested(source) {
		return &expr.Invalid{Problem: diag.Errorf(pos, "%s", nestedTooDeeply)}
	}
	parsed, problems := hclsyntax.ParseExpression([]byte("("+source+"\n)"), pos.File, hcl.Pos{Line: pos.Line, Column: 1})
	if !s.ok(problems) {
		return host.invalid
	}
	given := map[expr.Expr]expr.Expr{}
	for i, arg := range args {
		s.bound = &binding{outer: s.bound, name: "_" + strconv.Itoa(i+1), symbol: &expr.Symbol{}}
		given[s.bound.symbol] = arg
	}
	for _, reference := range parsed.Variables() {
		if name := reference.RootName(); s.find(func(b *binding) bool { return b.name == name }) == nil {
			return &expr.Invalid{Problem: diag.Errorf(pos, "the expression refers to %s, which is none of its %d arguments", name, len(args)).
				Mend("Pass the value, and write _1 for the first argument, _2 for the second, and so on.")}
		}
	}
	tree := s.expr(parsed)
	if host.invalid != nil {
		return host.invalid
	}
	var bind func(expr.Expr) expr.Expr
	bind = func(e expr.Expr) expr.Expr {
		if arg, ok := given[e]; ok {
			return arg
		}
		bound := Plain(expr.Rewrite(e, bind))
		if loop, ok := bound.(*expr.For); ok {
			if loop.Value.Of = loop.Over; loop.Key != nil {
				loop.Key.Of = loop.Over
			}
		}
		return bound
	}
	return bind(tree)
}

// Plain respells a node that only HCL has with those that Go programs have too. Its children stay.
func Plain(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Pairs:
		return &expr.Call{Name: "zipmap", Args: []expr.Expr{&expr.Tuple{Items: e.Keys}, &expr.Tuple{Items: e.Values}}, Pos: e.Pos}
	case *expr.Join:
		return &expr.Call{Name: "join", Args: []expr.Expr{text(""), e.X}, Pos: e.Pos}
	case *expr.Each:
		return &expr.For{Loop: expr.Loop{Over: &expr.Splat{X: e.Over}, Value: e.Value}, Result: e.Result, Pos: e.Pos}
	case *expr.Call:
		switch {
		case e.Name == "lookup" && len(e.Args) == 2 && !e.Spread:
			return &expr.Index{X: e.Args[0], Key: e.Args[1], Pos: e.Pos}
		case e.Name == "lookup" && len(e.Args) < 3:
			return &expr.Invalid{Problem: diag.Errorf(e.Pos, "lookup takes a map, a key and a default")}
		}
	}
	return e
}

// firstProblem is the host of an expression that refers to nothing.
type firstProblem struct {
	Host
	invalid expr.Expr
}

func (h *firstProblem) Report(problem diag.Diagnostic) {
	if problem.Pos.Column = 0; h.invalid == nil {
		h.invalid = &expr.Invalid{Problem: problem}
	}
}
