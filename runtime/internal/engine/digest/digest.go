// Package digest tells whether two graphs mean the same. The order of
// declarations, their lines and their descriptions do not count.
package digest

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
)

type sum = [sha256.Size]byte

// Of returns the digest of a program.
func Of(c *program.Config) string {
	w := &writer{}
	var sums []sum
	declare(w, &sums, c.Resources, w.resource)
	declare(w, &sums, c.Modules, func(m *program.Module) {
		if len(m.DependsOn) > 0 {
			w.text("module", string(m.Addr))
			w.dependencies(m.DependsOn)
		}
	})
	declare(w, &sums, c.Providers, func(p *program.Provider) {
		w.text("provider", p.Addr.Source.String(), p.Addr.Alias)
		w.body(p.Body)
	})
	declare(w, &sums, c.Variables, func(v *program.Variable) {
		w.text("variable", v.Name, v.Type.FriendlyNameForConstraint())
		w.flags(v.Sensitive)
		w.exprs(v.Default)
		w.conditions(v.Validations)
	})
	declare(w, &sums, c.Outputs, func(o *program.Output) {
		w.text("output", o.Name)
		w.flags(o.Sensitive)
		w.exprs(o.Value)
	})
	declare(w, &sums, c.Moves, func(m program.Move) { w.text("move", m.From.String(), m.To.String()) })
	declare(w, &sums, c.Forgets, func(f program.Forget) { w.text("forget", f.Target.String()) })
	declare(w, &sums, c.Imports, func(i program.Import) {
		w.text("import", i.To.String())
		w.exprs(i.ID, i.Identity)
	})
	declare(w, &sums, []program.Backend{c.Backend}, w.backend)

	slices.SortFunc(sums, func(a, b sum) int { return bytes.Compare(a[:], b[:]) })
	whole := sha256.New()
	for _, part := range sums {
		whole.Write(part[:])
	}
	return hex.EncodeToString(whole.Sum(nil))
}

// declare adds a sum for each declaration.
func declare[T any](w *writer, sums *[]sum, declarations []T, write func(T)) {
	for _, declaration := range declarations {
		w.encoded, w.seen = w.encoded[:0], map[expr.Expr]int{}
		if write(declaration); len(w.encoded) > 0 {
			*sums = append(*sums, sha256.Sum256(w.encoded))
		}
	}
}

// writer encodes one declaration, so that no two that differ give the same bytes.
type writer struct {
	encoded []byte
	// seen numbers the nodes, which names symbols and keeps a shared node from being written out again.
	seen map[expr.Expr]int
}

func (w *writer) number(n int) { w.encoded = binary.AppendVarint(w.encoded, int64(n)) }

func (w *writer) text(texts ...string) {
	w.number(len(texts))
	for _, text := range texts {
		w.number(len(text))
		w.encoded = append(w.encoded, text...)
	}
}

func (w *writer) flags(flags ...bool) {
	for _, flag := range flags {
		if flag {
			w.number(1)
		} else {
			w.number(0)
		}
	}
}

func (w *writer) value(v cty.Value) {
	switch {
	case v.Type() == cty.String && !v.IsNull():
		w.text("string", v.AsString())
	case v.Type() == cty.Number && !v.IsNull():
		w.text("number", v.AsBigFloat().Text('p', 0))
	default:
		w.text(v.GoString())
	}
}

func (w *writer) resource(r *program.Resource) {
	w.text("resource", r.Addr.String(), r.Provider.Addr.Source.String(), r.Provider.Addr.Alias)
	w.body(r.Body)
	w.exprs(r.ForEach, r.Count)
	w.dependencies(r.DependsOn)
	lifecycle := r.Lifecycle
	w.flags(lifecycle.CreateBeforeDestroy, lifecycle.PreventDestroy, lifecycle.IgnoreAllChanges, r.Remote != nil)
	unordered(w, lifecycle.IgnoreChanges, objchange.FormatPath)
	unordered(w, lifecycle.ReplaceTriggeredBy, func(t program.Trigger) string { return t.Target.String() + " " + objchange.FormatPath(t.Path) })
	w.conditions(lifecycle.Preconditions)
	w.conditions(lifecycle.Postconditions)
	if r.Remote != nil {
		w.text(r.Remote.Workspace)
		w.backend(r.Remote.Backend)
	}
}

func unordered[T any](w *writer, items []T, spell func(T) string) {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	slices.Sort(texts)
	w.text(texts...)
}

func (w *writer) dependencies(dependencies []program.Dependency) {
	unordered(w, dependencies, func(d program.Dependency) string { return d.Target.String() })
}

func (w *writer) conditions(conditions []program.Condition) {
	w.number(len(conditions))
	for _, condition := range conditions {
		w.exprs(condition.Holds, condition.Message)
	}
}

func (w *writer) backend(b program.Backend) {
	if b == nil {
		return
	}
	kind, arguments := b.Block()
	w.text("backend", kind)
	for _, argument := range arguments {
		w.text(argument.Name)
		w.value(argument.Value)
	}
}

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
	default:
		panic(fmt.Sprintf("no digest for %T", e))
	}
}
