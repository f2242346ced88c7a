package convert

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// written is a variable's default as a tree, or nil if it has none or that is null.
func written(v *program.Variable) expr.Expr {
	if literal, ok := v.Default.(*expr.Literal); ok && !literal.Value.IsNull() {
		return proof.Written(literal.Value)
	}
	return nil
}

// untyped is the Go type for a variable that takes any value: that of its default, if that tells.
func (p *printer) untyped(v *program.Variable) *goType {
	if fallback := written(v); fallback != nil && v.Untyped {
		if t := p.inferred(p.types.Of(fallback, nil)); !t.mixed() {
			return t
		}
	}
	return anyType
}

// sayable refuses a variable with a setting that Go lacks, whichever the language gains.
func (p *printer) sayable(v *program.Variable) {
	for field, value := range reflect.ValueOf(*v).Fields() {
		if value.Kind() == reflect.Bool && value.Bool() && !slices.Contains([]string{"Untyped", "NotNull", "Sensitive", "Ephemeral"}, field.Name) {
			p.refuse("Go's variables cannot be %s", strings.ToLower(field.Name))
		}
	}
	if p.unit.attribute("deprecated") != nil {
		p.refuse("Go's variables cannot be deprecated")
	}
}

func (p *printer) rootVariable(v *program.Variable) code {
	if p.sayable(v); p.unit.check != nil {
		return p.refuse("its validation refers to more than variables")
	}
	t, implied := p.declared(v.Type, v.Defaults, v.Name)
	var members []string
	add := func(set bool, member string) {
		if set {
			members = append(members, member)
		}
	}
	if v.Untyped {
		t = p.untyped(v)
	}
	add(v.Description != "", "Description: "+quote(v.Description))
	add(v.Untyped, "Untyped: true")
	add(!implied, "Type: "+quote(proof.SpellType(v)))
	if v.DefaultFrom != "" {
		p.moved[v.DefaultFrom] = p.extracted[v.DefaultFrom].value
		add(true, "DefaultFrom: "+quote(v.DefaultFrom))
	} else if written(v) != nil {
		text := p.fallback(v, t)
		if t.kind == structKind && strings.HasSuffix(text, "{}") { // The zero value is no default.
			text = "tf.As[" + p.spell(t) + "](map[string]any{})"
		}
		add(true, "Default: "+text)
	}
	add(proof.IsNull(v.Default), "Optional: true")
	add(v.NotNull, "NotNull: true")
	add(v.Sensitive, "Sensitive: true")
	add(v.Ephemeral, "Ephemeral: true")
	pkg := "infra"
	if v.Untyped || v.NotNull || v.DefaultFrom != "" || !implied || !ofScalars(v.Type) {
		pkg = "tf"
	}
	return code{text: fmt.Sprintf("%s.Variable(s, %q, %s)", pkg, v.Name, composite(pkg+".Var["+p.spell(t)+"]", members)), t: t}
}

func ofScalars(t cty.Type) bool {
	return t.IsPrimitiveType() || t.IsCollectionType() && ofScalars(t.ElementType())
}

func (p *printer) fallback(v *program.Variable, t *goType) string {
	p.subject = v.Name
	return p.as(written(v), t, proof.Converted(v.Type)).text
}

func (p *printer) validations(u *unit, variable string) (statements []string) {
	for _, rule := range u.variable.Validations {
		statements = append(statements, declaration("infra.Validate", []string{"s", variable}, []string{p.holds(rule), p.message(rule)}))
	}
	return statements
}

// declareInputs writes the struct of a module's variables, and their defaults. It returns nil if there are none.
func (p *printer) declareInputs() (t *goType, source string) {
	var members []member
	var units []*unit
	for _, u := range p.units {
		if p.unit = u; u.kind != "variable" {
			continue
		}
		v := u.variable
		p.sayable(v)
		m := p.typed(v.Name, v.Type, v.Defaults)
		if t := p.untyped(v); t != anyType {
			m.t, m.tags = t, []string{`type:"any"`}
		}
		for flag, set := range []bool{proof.IsNull(v.Default), v.NotNull, v.Sensitive, v.Ephemeral} {
			if set {
				m.flags = append(m.flags, []string{"optional", "notnull", "sensitive", "ephemeral"}[flag])
			}
		}
		if m.comment = p.leading(u); v.Description != "" {
			m.comment += described(v.Description)
		}
		m.comment += p.within(u)
		members, units = append(members, m), append(units, u)
	}
	if members == nil && p.source().Aliases == nil {
		return nil, ""
	}
	source = p.structSource(members)
	for _, alias := range p.source().Aliases {
		source += fmt.Sprintf("\n// %s is the configuration that the module calls %s.\n%[1]s infra.Provider `corbel:\"-\"`\n", providerField(alias), alias)
	}
	var defaults []string
	for i, u := range units {
		p.unit, p.handles[u] = u, code{text: "in." + members[i].name, t: members[i].t, sure: true}
		if written(u.variable) != nil {
			defaults = append(defaults, members[i].name+": "+p.fallback(u.variable, members[i].t))
		}
	}
	source = "\ntype Inputs struct {\n" + source + "}\n"
	if p.defaults = "Inputs{}"; defaults != nil {
		p.defaults, source = "defaults", " One that is left unset takes its value from defaults."+source+"\nvar defaults = "+composite("Inputs", defaults)+"\n"
	}
	return p.newStruct("Inputs", members), "// Inputs are the module's variables." + source
}
