package proof

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/vars"
)

// requirements lets the program add constraints, as its bindings do.
func (c *comparison) requirements() {
	needed := func(s *side) []*program.Requirement {
		return without(s.Requirements, func(r *program.Requirement) bool { return r.Source == addrs.BuiltIn })
	}
	pairUp(c, needed(c.original), needed(c.converted), func(r *program.Requirement) (string, diag.Pos) {
		return "required provider " + ProviderKey(r), at(r.Constraints, 0).Pos
	}, func(h, g *program.Requirement) {
		c.texts("source", h.Source.String(), g.Source.String())
		wanted := terms(h.Constraints)
		c.sets("version", wanted, without(terms(g.Constraints), func(term string) bool { return !slices.Contains(wanted, term) }))
	})
}

func terms(constraints []program.Constraint) (all []string) {
	for _, c := range constraints {
		for term := range strings.SplitSeq(c.Text, ",") {
			all = append(all, strings.TrimSpace(term))
		}
	}
	return all
}

// variables takes a sensitive one that only the program has for the secret that its variable files give it.
func (c *comparison) variables() {
	given := vars.Read(vars.Sources{Dir: c.converted.Environment.Dir})
	own := without(c.converted.Inputs(), func(v *program.Variable) bool {
		if !v.Sensitive || len(v.Validations) > 0 || slices.ContainsFunc(c.original.Variables, func(other *program.Variable) bool { return other.Name == v.Name }) {
			return false
		}
		if value, _ := given.Value(v); value.Value.Type() == cty.String && v.Type == cty.String {
			c.converted.secrets[v.Name] = &expr.Secret{Value: value.Value}
		}
		return c.converted.secrets[v.Name] != nil
	})
	pairUp(c, c.original.Variables, own, func(v *program.Variable) (string, diag.Pos) { return "var." + v.Name, v.Pos }, func(h, g *program.Variable) {
		c.texts("description", h.Description, g.Description)
		if g.DefaultFrom != "" {
			c.secrets.places[c.subject.Address] = true
			if value, _ := given.Value(&program.Variable{Name: g.DefaultFrom}); value.Value.Type() != cty.NilType {
				g.Default = &expr.Literal{Value: value.Value}
			}
		}
		c.variable(h, g)
	})
}

func (c *comparison) variable(h, g *program.Variable) {
	// Exact only refuses more, and InSecret hides more. Only the command line tells Untyped from any.
	c.flags(h, g, "Description", "Exact", "InSecret", "Untyped", "DefaultFrom")
	if h.Node != nil {
		c.texts("untyped", fmt.Sprint(h.Untyped), fmt.Sprint(g.Untyped))
	}
	c.texts("type", SpellType(h), SpellType(g))
	switch first, second := defaultOf(h), defaultOf(g); {
	case first == nil || second == nil || IsNull(first) || IsNull(second):
		c.expressions("default", first, second, Use{})
	case !first.(*expr.Literal).Value.RawEquals(second.(*expr.Literal).Value):
		d := c.subject
		d.Part, d.HCL, d.Go = "default", c.show("default", first, first, g.Default), c.show("default", second, first, g.Default)
		c.differences = append(c.differences, d)
	}
	c.conditions("validation", h.Validations, g.Validations)
}

// SpellType writes a variable's type, with the defaults of its members, on one line.
func SpellType(v *program.Variable) string {
	return spellType(v.Type, v.Defaults)
}

func spellType(t cty.Type, defaults *typeexpr.Defaults) string {
	if defaults == nil {
		defaults = &typeexpr.Defaults{}
	}
	var members []string
	switch {
	case t.IsCollectionType():
		kind, _, _ := strings.Cut(t.FriendlyName(), " ")
		return kind + "(" + spellType(t.ElementType(), defaults.Children[""]) + ")"
	case t.IsTupleType():
		for i, element := range t.TupleElementTypes() {
			members = append(members, spellType(element, defaults.Children[strconv.Itoa(i)]))
		}
		return "tuple([" + strings.Join(members, ", ") + "])"
	case !t.IsObjectType():
		return typeexpr.TypeString(t)
	}
	for _, name := range slices.Sorted(maps.Keys(t.AttributeTypes())) {
		member := spellType(t.AttributeType(name), defaults.Children[name])
		if fallback, ok := defaults.DefaultValues[name]; ok && !fallback.IsNull() {
			member += ", " + SpellValue(fallback)
		}
		if t.AttributeOptional(name) {
			member = "optional(" + member + ")"
		}
		members = append(members, name+" = "+member)
	}
	return "object({" + strings.Join(members, ", ") + "})"
}

// defaultOf is the literal that a variable has when it is given nothing, or else nil.
func defaultOf(v *program.Variable) expr.Expr {
	if v.Default == nil {
		return nil
	}
	value, _ := eval.New("").Scope(eval.Unknowns{}).Value(v.Default)
	value, _ = value.UnmarkDeep()
	if converted, err := convert.Convert(v.Filled(value), v.Type); err == nil && converted.IsWhollyKnown() {
		return &expr.Literal{Value: converted}
	}
	return text("(a default that is not valid)")
}

// providers takes a default configuration that has no settings for none.
func (c *comparison) providers() {
	configured := func(s *side) []*program.Provider {
		return without(s.Providers, func(p *program.Provider) bool {
			return p.Addr.Alias == "" && p.Addr.Module == addrs.Root && len(p.Body.Blocks) == 0 &&
				!slices.ContainsFunc(p.Body.Arguments, func(a expr.Argument) bool { return !IsNull(s.normal(a.Value)) })
		})
	}
	pairUp(c, configured(c.original), configured(c.converted), func(p *program.Provider) (string, diag.Pos) { return p.Node.ID, p.Pos }, func(h, g *program.Provider) {
		c.expressions("for_each", h.ForEach, g.ForEach, Use{})
		c.bodies(h.Body, g.Body, c.schemas[ProviderKey(h.Requirement)])
	})
}

func (c *comparison) modules() {
	pairUp(c, c.original.Modules, c.converted.Modules, func(m *program.Module) (string, diag.Pos) { return string(m.Addr), m.Pos }, func(h, g *program.Module) {
		c.repetition(h.Repetition, g.Repetition)
		c.dependsOn(h.DependsOn, g.DependsOn)
		for i := range max(len(h.Metas), len(g.Metas)) {
			first, second := at(h.Metas, i), at(g.Metas, i)
			c.texts("provider_meta", first.Source.Type, second.Source.Type)
			c.body("provider_meta.", first.Body, second.Body, nil)
		}
		if h.Source != nil && g.Source != nil {
			c.texts("version", h.Source.Version, g.Source.Version)
		}
	})
}

func (c *comparison) repetition(h, g program.Repetition) {
	c.expressions("count", h.Count, g.Count, Converted(cty.Number))
	c.expressions("for_each", h.ForEach, g.ForEach, Use{})
	c.expressions("lifecycle.enabled", h.Enabled, g.Enabled, Converted(cty.Bool))
}

func (c *comparison) dependsOn(hs, gs []program.Dependency) {
	spell := func(d program.Dependency) string {
		if d.Value != (addrs.Value{}) {
			return d.Value.String()
		}
		return d.Target.String()
	}
	c.sets("depends_on", spellAll(hs, spell), spellAll(gs, spell))
}

func (c *comparison) values() {
	named := func(s *side) []*program.Value {
		return without(s.Values, func(v *program.Value) bool { return s.transparent(v) || c.isFiller(v) })
	}
	pairUp(c, named(c.original), named(c.converted), func(v *program.Value) (string, diag.Pos) { return v.Addr.String(), v.Pos }, func(h, g *program.Value) {
		c.flags(h, g, "Description", "Sensitive", "Ephemeral")
		if h.Addr.Kind == addrs.Result {
			c.texts("ephemeral", fmt.Sprint(h.Ephemeral), fmt.Sprint(g.Ephemeral))
		}
		c.dependsOn(h.DependsOn, g.DependsOn)
		c.conditions("precondition", h.Preconditions, g.Preconditions)
		if h.Variable == nil {
			c.expressions("value", marked(h), marked(g), Use{})
			return
		}
		if fallback, ok := h.Variable.Default.(*expr.Literal); ok && !IsNull(fallback) && (g.Variable.Default == nil || h.Expr == nil && g.Expr != nil) {
			// The program's call passes the default.
			passed, variable := *h, *h.Variable
			if passed.Expr, passed.Variable = Passing(h, Written(fallback.Value)), &variable; g.Variable.Default == nil {
				variable.Default = nil
			}
			h = &passed
		}
		c.variable(h.Variable, g.Variable)
		c.expressions("value", c.original.argument(h), c.converted.argument(g), Converted(h.Variable.Type))
	})
}

// Passing is the argument that gives an input its value without the help of its default.
func Passing(input *program.Value, fallback expr.Expr) expr.Expr {
	switch given := input.Expr; {
	case given == nil || input.Variable.NotNull && IsNull(given):
		return fallback
	case input.Variable.NotNull && !Constant(given):
		return &expr.Conditional{If: &expr.Binary{Op: "==", X: given, Y: expr.Null}, Then: fallback, Else: given}
	default:
		return given
	}
}

// isFiller recognizes the output that Go gives a repeated module which has none.
func (c *comparison) isFiller(v *program.Value) bool {
	return v.Addr.Kind == addrs.Result && v.Addr.Name == "exists" && v.Module.Repeats() && isLiteral(v.Expr) && c.original.ByValue[v.Addr] == nil
}

func marked(v *program.Value) expr.Expr {
	if v.Sensitive && unwrap(v.Expr, "sensitive") == nil {
		return call("sensitive", v.Expr)
	}
	return v.Expr
}

// argument is nil for an input that takes its default.
func (s *side) argument(input *program.Value) expr.Expr {
	if v := input.Variable; IsNull(s.normal(input.Expr)) && (v.NotNull && v.Default != nil || IsNull(v.Default)) {
		return nil
	}
	return input.Expr
}

// unusedLocals reports those that were left out. One that the program has as a Go variable shows where it is used.
func (c *comparison) unusedLocals() {
	for _, v := range c.original.Values {
		if c.original.transparent(v) && !c.original.inlined[v.Addr] {
			c.at(v.Addr.String(), v.Pos, diag.Pos{})
			c.texts("", "declared", "")
		}
	}
}

// outputs lets sensitive() stand at the top of one that is sensitive anyway.
func (c *comparison) outputs() {
	pairUp(c, c.original.Outputs, c.converted.Outputs, func(o *program.Output) (string, diag.Pos) { return "output." + o.Name, o.Pos }, func(h, g *program.Output) {
		c.subject.Marks = g.Sensitive && !h.Sensitive
		c.flags(h, g)
		c.dependsOn(h.DependsOn, g.DependsOn)
		c.conditions("precondition", h.Preconditions, g.Preconditions)
		value := g.Value
		if inner := unwrap(value, "sensitive"); inner != nil && h.Sensitive && unwrap(h.Value, "sensitive") == nil {
			value = inner
		}
		c.expressions("value", h.Value, value, Use{})
	})
}

func (c *comparison) checks() {
	pairUp(c, c.original.Checks, c.converted.Checks, func(check *program.Check) (string, diag.Pos) {
		return check.In(check.Module.Addr.Unkeyed()), check.Pos
	}, func(h, g *program.Check) {
		c.flags(h, g, "CalledFrom")
		c.conditions("assert", h.Asserts, g.Asserts)
	})
}
