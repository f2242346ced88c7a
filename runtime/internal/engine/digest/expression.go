package digest

import (
	"fmt"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

func (w *writer) body(b expr.Body) {
	w.number(len(b.Arguments))
	for _, argument := range b.Arguments {
		w.text(argument.Name)
		w.expr(argument.Value)
	}
	w.number(len(b.Blocks))
	for _, block := range b.Blocks {
		w.text(block.Name)
		w.exprs(block.Label)
		if w.flags(block.Dynamic != nil); block.Dynamic != nil {
			w.loop(*block.Dynamic)
		}
		w.body(block.Body)
	}
}

func (w *writer) loop(l expr.Loop) {
	w.expr(l.Over)
	for _, symbol := range []*expr.Symbol{l.Key, l.Value} {
		if w.flags(symbol != nil); symbol != nil {
			w.expr(symbol)
		}
	}
}

func (w *writer) exprs(exprs ...expr.Expr) {
	w.number(len(exprs))
	for _, e := range exprs {
		w.expr(e)
	}
}

func (w *writer) expr(e expr.Expr) {
	switch e := e.(type) {
	case nil:
		w.text()
	case *expr.Literal:
		w.value(e.Value)
	case *expr.Secret:
		w.text("secret")
		w.value(e.Value)
	case *expr.Ref:
		w.text("ref", e.Resource.String())
	case *expr.Named:
		w.text("named", e.Value.String(), e.Key.String())
	case *expr.ModuleRef:
		w.text("module", string(e.Module))
	case *expr.Context:
		w.text("string", e.Value)
	case *expr.Applying:
		w.text("applying")
	case *expr.Var:
		w.text("var", e.Name)
	case *expr.Attr:
		w.text("attr", e.Name)
		w.expr(e.X)
	default:
		if number, ok := w.seen[e]; ok {
			w.text("again")
			w.number(number)
			return
		}
		w.seen[e] = len(w.seen)
		w.operation(e)
	}
}

func (w *writer) operation(e expr.Expr) {
	switch e := e.(type) {
	case *expr.Symbol:
		w.text("symbol")
		w.number(int(e.Role))
		w.module(e.Module)
	case *expr.Index:
		w.text("index")
		w.exprs(e.X, e.Key)
	case *expr.Splat:
		w.text(append([]string{"splat"}, e.Names...)...)
		w.expr(e.X)
	case *expr.Call:
		w.text("call", e.Name)
		w.flags(e.Spread)
		w.exprs(e.Args...)
	case *expr.Template:
		w.text("template")
		w.exprs(e.Parts...)
	case *expr.Conditional:
		w.text("if")
		w.exprs(e.If, e.Then, e.Else)
	case *expr.Binary:
		w.text("binary", e.Op)
		w.exprs(e.X, e.Y)
	case *expr.Unary:
		w.text("unary", e.Op)
		w.expr(e.X)
	case *expr.Tuple:
		w.text("tuple")
		w.exprs(e.Items...)
	case *expr.Object:
		w.text("object")
		w.number(len(e.Items))
		for _, item := range e.Items {
			w.text(item.Key)
			w.expr(item.Value)
		}
	case *expr.For:
		w.text("for")
		w.loop(e.Loop)
		w.flags(e.Group)
		w.exprs(e.ResultKey, e.Result, e.If)
	case *expr.Pairs:
		w.text("pairs")
		w.exprs(e.Keys...)
		w.exprs(e.Values...)
	case *expr.Each:
		w.text("each")
		w.loop(e.Loop)
		w.expr(e.Result)
	case *expr.Join:
		w.text("join")
		w.expr(e.X)
	default:
		panic(fmt.Sprintf("no digest for %T", e))
	}
}
