package hcl

import (
	"fmt"
	"iter"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/suggest"
)

// nameAt returns "" unless the step is there, and is a name.
func nameAt(steps hcl.Traversal, i int) string {
	if i < len(steps) {
		switch step := steps[i].(type) {
		case hcl.TraverseRoot:
			return step.Name
		case hcl.TraverseAttr:
			return step.Name
		}
	}
	return ""
}

func keyAt(steps hcl.Traversal, i int) (cty.Value, bool) {
	if i < len(steps) {
		step, ok := steps[i].(hcl.TraverseIndex)
		return step.Key, ok
	}
	return cty.NilVal, false
}

func spell(steps hcl.Traversal) string {
	var spelled strings.Builder
	for i := range steps {
		if value, ok := keyAt(steps, i); !ok {
			spelled.WriteString("." + nameAt(steps, i))
		} else if key, ok := addrs.KeyOf(value); ok {
			spelled.WriteString(key.String())
		} else {
			spelled.WriteString("[...]")
		}
	}
	return strings.TrimPrefix(spelled.String(), ".")
}

func (s scope) traverse(e expr.Expr, steps hcl.Traversal) expr.Expr {
	if len(steps) > maxNesting {
		return s.fail(posOf(steps.SourceRange()), "", "%s", nestedTooDeeply)
	}
	for i := 0; i < len(steps) && e != failed; i++ {
		pos := s.at(steps[i].SourceRange())
		if key, ok := keyAt(steps, i); ok {
			e = &expr.Index{X: e, Key: s.literal(key, pos), Pos: pos}
		} else {
			e = &expr.Attr{X: e, Name: nameAt(steps, i), Pos: pos}
		}
	}
	return e
}

// head resolves the start of a reference, and returns the steps that follow.
func (s scope) head(steps hcl.Traversal) (expr.Expr, hcl.Traversal) {
	root, name, pos := steps.RootName(), nameAt(steps, 1), s.at(steps.SourceRange())
	if b := s.find(func(b *binding) bool { return b.name == root }); b != nil {
		return b.resolve(steps[1:])
	}
	if root == "self" {
		return s.symbol(expr.Self, s.hasSelf, pos, "self is known only in a postcondition or a provisioner"), steps[1:]
	}
	if name == "" {
		return s.fail(pos, "Text needs quotes around it. A reference has the form TYPE.NAME, var.NAME or local.NAME.", "%q is not a complete reference", root), nil
	}
	switch root + "." + name {
	case "each.key":
		return s.symbol(expr.EachKey, s.hasEach, pos, "each.key is known only inside a block that has for_each"), steps[2:]
	case "count.index":
		return s.symbol(expr.CountIndex, s.hasCount, pos, "count.index is known only inside a block that has count"), steps[2:]
	}
	if root == "path" || root == "terraform" || root == "tofu" {
		return s.contextual(steps[:2]), steps[2:]
	}
	if s.destroying {
		return s.fail(pos, "Keep the value in an attribute of the resource, and read it from self.",
			"a provisioner that runs at destroy can refer only to self, count.index and each.key"), nil
	}
	return s.declared(steps, pos)
}

func (b *binding) resolve(steps hcl.Traversal) (expr.Expr, hcl.Traversal) {
	switch name := nameAt(steps, 0); {
	case b.symbol != nil:
		return b.symbol, steps
	case name == "key":
		return b.iterator.Key, steps[1:]
	case name == "value":
		return b.iterator.Value, steps[1:]
	default:
		return &expr.Object{Items: []expr.Item{{Key: "key", Value: b.iterator.Key}, {Key: "value", Value: b.iterator.Value}}}, steps
	}
}

func (s scope) symbol(role expr.Role, known bool, pos diag.Pos, otherwise string) expr.Expr {
	if !known {
		return s.fail(pos, "", "%s", otherwise)
	}
	return &expr.Symbol{Role: role, Module: s.called, Pos: pos}
}

func (s scope) declared(steps hcl.Traversal, pos diag.Pos) (expr.Expr, hcl.Traversal) {
	switch root, name := steps.RootName(), nameAt(steps, 1); root {
	case "each", "count":
		if root == "each" && name == "value" {
			return s.symbol(expr.EachValue, s.hasEach, pos, "each.value is known only inside a block that has for_each"), steps[2:]
		}
		return s.fail(pos, "There are each.key, each.value and count.index.", "there is no %s.%s", root, name), nil
	case "var":
		if s.isRoot() {
			return s.rootVariable(name, pos), steps[2:]
		}
		return s.named(addrs.Value{Module: s.Addr, Kind: addrs.Input, Name: name}, pos), steps[2:]
	case "local":
		return s.named(addrs.Value{Module: s.Addr, Kind: addrs.Local, Name: name}, pos), steps[2:]
	case "module":
		return s.inModule(name, steps[2:], pos)
	case "ephemeral":
		return s.inResource(addrs.Ephemeral, steps[1:], pos)
	case "data":
		return s.inResource(addrs.Data, steps[1:], pos)
	case "resource":
		return s.inResource(addrs.Managed, steps[1:], pos)
	default:
		return s.inResource(addrs.Managed, steps, pos)
	}
}

// missing reports a name that is not declared, unless its module could not be read.
func (s scope) missing(in addrs.Call, pos diag.Pos, name string, others iter.Seq[string], format string, args ...any) expr.Expr {
	if s.broken[in] {
		return failed
	}
	return s.fail(pos, suggest.DidYouMean(name, others), format, args...)
}

// namesOf lists the names that are not empty.
func namesOf[T any](declarations []T, name func(T) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, declaration := range declarations {
			if text := name(declaration); text != "" && !yield(text) {
				return
			}
		}
	}
}

func (s scope) rootVariable(name string, pos diag.Pos) expr.Expr {
	if s.trusting || s.host.HasVariable(name) {
		return &expr.Var{Name: name}
	}
	return s.missing(s.Addr, pos, name, namesOf(s.config.Variables, func(v *program.Variable) string { return v.Name }), "var.%s is not declared", name)
}

func (s scope) named(addr addrs.Value, pos diag.Pos) expr.Expr {
	if v := s.config.ByValue[addr]; v != nil || s.trusting {
		if !s.trusting && v.Deprecated != "" {
			s.report(diag.Warnf(pos, "the output %q of %s is deprecated", addr.Name, addr.Module).Mend("%s", v.Deprecated))
		}
		return &expr.Named{Value: addr}
	}
	others := namesOf(s.config.Values, func(v *program.Value) string {
		if v.Addr.Module == addr.Module && v.Addr.Kind == addr.Kind {
			return v.Addr.Name
		}
		return ""
	})
	if addr.Kind == addrs.Result && !s.broken[addr.Module] {
		summary := fmt.Sprintf("the module %q has no output %q", s.config.ByCall[addr.Module].Name, addr.Name)
		return s.absent(pos, addr.Name, suggest.DidYouMean(addr.Name, others), summary)
	}
	return s.missing(addr.Module, pos, addr.Name, others, "%s.%s is not declared", addr.Kind, addr.Name)
}

// inModule reads one output where the reference spells it out, since that depends on less than the whole module does.
func (s scope) inModule(name string, steps hcl.Traversal, pos diag.Pos) (expr.Expr, hcl.Traversal) {
	called := s.config.ByCall[s.Addr.Child(name)]
	if called == nil && s.trusting {
		called = presumed(s.Addr.Child(name), steps)
	} else if called == nil {
		return s.missing(s.Addr, pos, name, namesOf(s.Children, func(m *program.Module) string { return m.Name }), "module.%s is not declared", name), nil
	}
	whole, rest, key := &expr.ModuleRef{Module: called.Addr}, steps, addrs.NoKey
	if kind := called.KeyKind(); kind != addrs.NoKeyKind {
		written, ok := keyAt(steps, 0)
		if ok {
			key, ok = keyOfKind(written, kind)
		}
		if !ok {
			return whole, steps
		}
		rest = steps[1:]
	}
	if nameAt(rest, 0) == "" {
		return whole, steps
	}
	output := s.named(addrs.Value{Module: called.Addr, Kind: addrs.Result, Name: nameAt(rest, 0)}, pos)
	if named, ok := output.(*expr.Named); ok {
		named.Key = key
	}
	return output, rest[1:]
}

// presumed is a module that is not declared yet, with the kind of key that a reference gives it.
func presumed(addr addrs.Call, steps hcl.Traversal) *program.Module {
	m := &program.Module{Addr: addr}
	if key, ok := keyAt(steps, 0); ok && key.Type() == cty.Number {
		m.Count = expr.Null
	} else if ok {
		m.ForEach = expr.Null
	}
	return m
}

// keyOfKind converts a key as an index does.
func keyOfKind(written cty.Value, kind addrs.KeyKind) (addrs.Key, bool) {
	t := cty.String
	if kind == addrs.IntKeyKind {
		t = cty.Number
	}
	if converted, err := convert.Convert(written, t); err == nil {
		return addrs.KeyOf(converted)
	}
	return addrs.NoKey, false
}

func (s scope) inResource(mode addrs.Mode, steps hcl.Traversal, pos diag.Pos) (expr.Expr, hcl.Traversal) {
	addr := addrs.Declaration{Module: s.Addr, Mode: mode, Type: nameAt(steps, 0), Name: nameAt(steps, 1)}
	if addr.Name == "" {
		return s.fail(pos, "", "a reference to a resource needs its type and its name"), nil
	}
	r := s.config.ByAddr[addr]
	if s.trusting {
		return &expr.Ref{Resource: addr}, steps[2:]
	}
	if r == nil {
		return s.missing(s.Addr, pos, addr.Local(), namesOf(s.Resources, func(r *program.Resource) string { return r.Addr.Local() }),
			"%s is not declared", addr.Local()), nil
	}
	if attribute := nameAt(steps, 2); attribute != "" && r.Count != nil {
		return s.fail(pos, "Write "+addr.Local()+"[0]."+attribute+" for one instance, or [*] for all.", "%s has count, so it needs an index", addr.Local()), nil
	}
	return &expr.Ref{Resource: addr}, steps[2:]
}
