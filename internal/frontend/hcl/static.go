package hcl

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// constant reads an expression that may refer to nothing. The result is null if e is nil or wrong.
func (m *module) constant(e hcl.Expression, t cty.Type) (cty.Value, bool) {
	if e == nil {
		return cty.NullVal(t), true
	}
	value, problems := e.Value(nil)
	if !m.ok(problems) {
		return cty.NullVal(t), false
	}
	return m.as(t, value, e)
}

func (m *module) as(t cty.Type, value cty.Value, e hcl.Expression) (cty.Value, bool) {
	if funcs.CheckNumber(value) == nil {
		if converted, err := convert.Convert(value, t); err == nil {
			return converted, true
		}
	}
	m.errorf(posOf(e.Range()), "", "a %s is required here", t.FriendlyName())
	return cty.NullVal(t), false
}

func (m *module) text(b *block, name string) string {
	if value, _ := m.constant(b.argument(name), cty.String); !value.IsNull() {
		return value.AsString()
	}
	return ""
}

func (m *module) flag(b *block, name string) bool {
	value, _ := m.constant(b.argument(name), cty.Bool)
	return value.RawEquals(cty.True)
}

// list reads the items between brackets. e may be nil.
func (m *module) list(e hcl.Expression) []hcl.Expression {
	if e == nil {
		return nil
	}
	items, problems := hcl.ExprList(e)
	m.ok(problems)
	return items
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// quoted recognizes a plain string of the native syntax.
func quoted(e hcl.Expression) (string, bool) {
	if template, ok := e.(*hclsyntax.TemplateExpr); ok && template.IsStringLiteral() {
		value, _ := template.Value(nil)
		return value.AsString(), true
	}
	return "", false
}

// unquoted reads a reference or a keyword that is in quotes, as Terraform 0.11 wanted it and JSON does.
func (m *module) unquoted(e hcl.Expression) hcl.Expression {
	if key, ok := e.(*hclsyntax.ObjectConsKeyExpr); ok {
		e = key.Wrapped
	}
	if text, ok := quoted(e); ok {
		return m.parseString(e, text, hclsyntax.ParseExpression)
	}
	return m.native(e)
}

// staticText is static for a string. It is empty if e is nil or null.
func (m *module) staticText(e hcl.Expression) (string, bool) {
	if e == nil {
		return "", true
	}
	value, ok := m.static(e)
	if ok {
		value, ok = m.as(cty.String, value, e)
	}
	if !ok || value.IsNull() {
		return "", ok
	}
	return value.AsString(), true
}

const staticOnly = "A module's source and version, a provider's for_each, and the settings of the backend and of encryption, can use only variables and locals that no resource feeds."

// static works out what must be known before there is a graph.
func (m *module) static(e hcl.Expression) (cty.Value, bool) {
	named := map[string]map[string]cty.Value{}
	for _, reference := range e.Variables() {
		root, name := reference.RootName(), nameAt(reference, 1)
		value, ok := m.staticName(root, name, posOf(reference.SourceRange()))
		if !ok {
			return cty.NilVal, false
		}
		if named[root] == nil {
			named[root] = map[string]cty.Value{}
		}
		named[root][name] = value
	}
	context := funcs.Run{Dir: m.workingDir}.Context(slices.Collect(funcs.Names())...).NewChild()
	context.Variables = map[string]cty.Value{}
	for root, members := range named {
		context.Variables[root] = cty.ObjectVal(members)
	}
	value, problems := e.Value(context)
	if m.ok(problems) && (!value.IsWhollyKnown() || value.ContainsMarked() && !m.takesSecrets) {
		m.errorf(posOf(e.Range()), staticOnly, "this value is sensitive, or not known before the plan")
		return cty.NilVal, false
	}
	return value, len(problems) == 0
}

// staticName works each name out once. Its entry is cty.NilVal in the meantime, and after a failure.
func (m *module) staticName(root, name string, pos diag.Pos) (value cty.Value, ok bool) {
	address := root + "." + name
	if known, met := m.statics[address]; met {
		if known.Type() == cty.NilType {
			m.errorf(pos, staticOnly, "%s depends on itself, or on what is not known before the plan", address)
		}
		return known, known.Type() != cty.NilType
	}
	m.statics[address] = cty.NilVal
	if value, ok = m.workOut(root, name, pos); ok {
		m.statics[address] = value
	}
	return value, ok
}

func (m *module) workOut(root, name string, pos diag.Pos) (cty.Value, bool) {
	if text, ok := m.context(root, name); ok {
		return cty.StringVal(text), true
	}
	for _, b := range m.blocks {
		if root == "local" && b.kind == "locals" && b.rest.argument(name) != nil {
			return m.static(b.rest.argument(name))
		}
		if root == "var" && b.kind == "variable" && b.labels[0] == name {
			return m.staticVariable(b, pos)
		}
	}
	m.errorf(pos, staticOnly, "%s.%s is not known before the plan", root, name)
	return cty.NilVal, false
}

func (m *module) staticVariable(b *block, pos diag.Pos) (cty.Value, bool) {
	v, nothingKnown := m.readVariable(b), eval.New(m.workingDir).Scope(eval.Unknowns{})
	var value cty.Value
	var problems diag.List
	ok := true
	switch given := m.given[v.Name]; {
	case m.isRoot():
		value, problems = m.host.Given(v)
	case given.syntax != nil:
		value, ok = m.parent.static(given.syntax)
	case given.value != nil:
		value, problems = nothingKnown.Value(given.value)
	}
	if ok && problems == nil {
		value, problems = nothingKnown.Variable(v, value)
	}
	m.report(problems.At(pos, "")...)
	return value, ok && problems == nil
}
