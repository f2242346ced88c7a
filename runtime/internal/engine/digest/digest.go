// Package digest tells whether two graphs mean the same. The order of
// declarations, their lines and their descriptions do not count.
package digest

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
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
	declare(w, &sums, c.Modules, func(m *program.Module) {
		if m.Repeats() {
			w.text("instances", string(m.Addr))
			w.exprs(m.ForEach, m.Count, m.Enabled)
		}
	})
	declare(w, &sums, c.Modules, w.metas)
	declare(w, &sums, c.Removals, w.removal)
	declare(w, &sums, c.Values, w.named)
	declare(w, &sums, c.Providers, func(p *program.Provider) {
		w.text("provider", p.Addr.Source.String(), p.Addr.Alias)
		w.module(p.Addr.Module.Call())
		w.body(p.Body)
		if p.ForEach != nil {
			w.expr(p.ForEach)
			unordered(w, p.Keys, addrs.Key.String)
		}
	})
	declare(w, &sums, c.Variables, func(v *program.Variable) {
		w.text("variable", v.Name, v.Type.FriendlyNameForConstraint())
		w.flags(v.Sensitive)
		w.ephemeral(v.Ephemeral)
		w.exprs(v.Default)
		w.conditions(v.Validations)
		if v.Pos.IsHCL() {
			w.conversion(v)
		}
	})
	declare(w, &sums, c.Outputs, func(o *program.Output) {
		w.text("output", o.Name)
		w.flags(o.Sensitive)
		w.exprs(o.Value)
		if len(o.Preconditions)+len(o.DependsOn) > 0 {
			w.conditions(o.Preconditions)
			w.dependencies(o.DependsOn)
		}
	})
	declare(w, &sums, c.Moves, func(m program.Move) {
		w.text("move", m.From.String(), m.To.String())
		w.module(m.Module)
	})
	declare(w, &sums, c.Forgets, func(f program.Forget) { w.text("forget", f.Target.String()) })
	declare(w, &sums, c.Imports, func(i program.Import) {
		w.text("import", i.To.String())
		if w.exprs(i.ID, i.Identity); !i.Fixed() {
			w.exprs(append([]expr.Expr{i.ForEach}, i.Keys...)...)
		}
	})
	declare(w, &sums, c.Checks, func(check *program.Check) {
		w.text("check", check.Node.ID)
		w.conditions(check.Asserts)
		if check.Data != nil {
			w.text(check.Data.Addr.String())
		}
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
	w.module(r.Provider.Addr.Module.Call())
	w.body(r.Body)
	w.exprs(r.ForEach, r.Count)
	if r.ProviderKey != nil {
		w.text("provider's key")
		w.expr(r.ProviderKey)
	}
	if r.Enabled != nil {
		w.text("enabled")
		w.expr(r.Enabled)
	}
	w.dependencies(r.DependsOn)
	lifecycle := r.Lifecycle
	w.flags(lifecycle.CreateBeforeDestroy, lifecycle.PreventDestroy, lifecycle.IgnoreAllChanges, r.Remote != nil)
	unordered(w, lifecycle.IgnoreChanges, objchange.FormatPath)
	unordered(w, lifecycle.ReplaceTriggeredBy, func(t program.Trigger) string { return t.Target.String() + " " + objchange.FormatPath(t.Path) })
	for _, trigger := range lifecycle.ReplaceTriggeredBy {
		if trigger.Key != nil {
			w.text("key", trigger.Target.String())
			w.expr(trigger.Key)
		}
	}
	w.conditions(lifecycle.Preconditions)
	w.conditions(lifecycle.Postconditions)
	w.provisioners(r.Provisioners)
	if r.Remote != nil {
		w.text(r.Remote.Workspace)
		w.backend(r.Remote.Backend)
	}
}

func (w *writer) named(v *program.Value) {
	w.text("value", v.Addr.String())
	w.exprs(v.Expr)
	w.flags(v.Sensitive)
	w.ephemeral(v.IsEphemeral())
	w.conditions(v.Conditions())
	w.dependencies(v.DependsOn)
	if input := v.Variable; input != nil {
		w.conversion(input)
		w.flags(input.Sensitive)
		w.exprs(input.Default)
	}
}

// ephemeral writes nothing for what is not, so that earlier saved plans keep their digest.
func (w *writer) ephemeral(is bool) {
	if is {
		w.text("ephemeral")
	}
}

// conversion writes what becomes of a value that a loaded variable is given.
func (w *writer) conversion(v *program.Variable) {
	w.text(v.Type.GoString())
	w.flags(v.NotNull)
	w.defaults(v.Defaults)
}

func (w *writer) defaults(d *typeexpr.Defaults) {
	if w.flags(d != nil); d != nil {
		w.value(cty.ObjectVal(d.DefaultValues))
		w.number(len(d.Children))
		for _, name := range slices.Sorted(maps.Keys(d.Children)) {
			w.text(name)
			w.defaults(d.Children[name])
		}
	}
}

// module writes nothing for the root, so that saved plans of programs without such modules keep their digest.
func (w *writer) module(call addrs.Call) {
	if call != addrs.Root {
		w.text("in", string(call))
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
	unordered(w, dependencies, func(d program.Dependency) string {
		if d.Value != (addrs.Value{}) {
			return d.Value.String()
		}
		return d.Target.String()
	})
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
