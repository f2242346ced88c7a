package hcl

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
	"github.com/corbel-iac/corbel/internal/suggest"
)

// argument is what a call gives an input. Go gives the value, and a module block its syntax.
type argument struct {
	pos    diag.Pos
	value  expr.Expr
	syntax hcl.Expression
}

func (m *module) addValue(kind addrs.ValueKind, name string, pos diag.Pos) *program.Value {
	v := &program.Value{Addr: addrs.Value{Module: m.Addr, Kind: kind, Name: name}, Pos: pos, Module: m.Module}
	if first := m.config.ByValue[v.Addr]; first != nil {
		m.duplicate(pos, kind.String()+"."+name, first.Pos)
	} else {
		m.config.Declare(v)
	}
	return v
}

func (m *module) locals(b *block) {
	for _, local := range b.rest.arguments {
		v := m.addValue(addrs.Local, local.Name, posOf(local.Range))
		m.later(func(s scope) { v.Expr = s.expr(local.Expr) })
	}
}

// callKeywords mean something else in a module block, so no variable has such a name.
var callKeywords = []string{"source", "version", "count", "for_each", "depends_on", "providers", "provider", "lifecycle", "locals", "_"}

func (m *module) variable(b *block) {
	v := m.readVariable(b)
	if slices.Contains(callKeywords, v.Name) {
		m.errorf(b.pos, "Choose another.", "HCL reserves the variable name %q", v.Name)
	}
	m.later(func(s scope) {
		if v.Validations = s.validations(b); m.isRoot() {
			m.checkLater(v)
		}
	})
	deprecated := m.deprecation(b)
	if m.isRoot() {
		m.host.AddVariable(v)
		return
	}
	input := m.addValue(addrs.Input, v.Name, b.pos)
	input.Variable = v
	given, ok := m.given[v.Name]
	switch {
	case ok:
		input.Pos, input.Expr = given.pos, given.value
		if given.syntax != nil {
			m.parent.later(func(s scope) { input.Expr = s.within(m.Repetition).expr(given.syntax) })
		}
		if deprecated != "" {
			m.report(diag.Warnf(given.pos, "the input %q is deprecated", v.Name).Mend("%s", deprecated))
		}
	case v.Default != nil || m.unbound && m.parent == nil:
	case m.included:
		m.errorf(b.pos, "Give it a default, include the directory in the root scope, or call it as a module.",
			"nothing can set the variable %q, since its directory is included in %s", v.Name, m.Addr)
	default:
		m.errorf(m.Pos, "It is declared at "+b.pos.String()+".", "the module %q needs the input %q", m.Name, v.Name)
	}
}

func (m *module) readVariable(b *block) *program.Variable {
	v := &program.Variable{
		Name: b.labels[0], Pos: b.pos, Type: cty.DynamicPseudoType, Untyped: b.argument("type") == nil,
		Description: m.text(b, "description"), Sensitive: m.flag(b, "sensitive"), Ephemeral: m.flag(b, "ephemeral"),
		NotNull: b.argument("nullable") != nil && !m.flag(b, "nullable"),
	}
	if !v.Untyped {
		v.Type, v.Defaults = m.readType(b.argument("type"))
	}
	e := b.argument("default")
	if e == nil {
		return v
	}
	v.Default = expr.Null
	value, problems := e.Value(nil)
	if !m.ok(problems) {
		return v
	}
	err := funcs.CheckNumbers(value)
	if err == nil {
		value, err = convert.Convert(v.Filled(value), v.Type)
	}
	switch pos := posOf(e.Range()); {
	case err != nil && v.Hidden():
		m.errorf(pos, funcs.Withheld, "the default is not a valid %s", v.Type.FriendlyNameForConstraint())
	case err != nil:
		m.errorf(pos, "", "the default is not a valid %s: %v", v.Type.FriendlyNameForConstraint(), err)
	case value.IsNull() && v.NotNull:
		m.errorf(pos, "", "the default cannot be null, since nullable is false")
	default:
		v.Default = &expr.Literal{Value: value}
	}
	return v
}

func (m *module) readType(e hcl.Expression) (cty.Type, *typeexpr.Defaults) {
	switch hcl.ExprAsKeyword(e) {
	case "list":
		return cty.List(cty.DynamicPseudoType), nil
	case "map":
		return cty.Map(cty.DynamicPseudoType), nil
	}
	if _, ok := quoted(e); ok {
		m.errorf(posOf(e.Range()), "Write it as string, list(string) or map(string).", "a type cannot be in quotes")
	} else if t, defaults, problems := typeexpr.TypeConstraintWithDefaults(e); m.ok(problems) {
		return t, defaults
	}
	return cty.DynamicPseudoType, nil
}

func (s scope) validations(b *block) []program.Condition {
	own := func(reference hcl.Traversal) bool {
		return spell(reference[:min(len(reference), 2)]) == "var."+b.labels[0]
	}
	for _, rule := range b.all("validation") {
		if e := rule.argument("condition"); !slices.ContainsFunc(e.Variables(), own) {
			s.errorf(posOf(e.Range()), "", "the condition must refer to var.%s", b.labels[0])
		}
	}
	return s.conditions(b.all("validation"))
}

// checkLater turns the validations of a root variable that need the graph into a check. The others are decided before a run.
func (m *module) checkLater(v *program.Variable) {
	late := &program.Check{Name: "var." + v.Name, Pos: v.Pos, Module: m.Module, Fatal: true}
	v.Validations = slices.DeleteFunc(v.Validations, func(c program.Condition) (needsGraph bool) {
		expr.Walk(&expr.Tuple{Items: []expr.Expr{c.Holds, c.Message}}, func(e expr.Expr) bool {
			switch e := e.(type) {
			case *expr.Ref, *expr.Named, *expr.ModuleRef:
				needsGraph = true
			case *expr.Call:
				needsGraph = needsGraph || e.Provider != nil
			}
			return !needsGraph
		})
		if needsGraph {
			late.Asserts = append(late.Asserts, c)
		}
		return needsGraph
	})
	if late.Asserts != nil {
		m.config.Checks = append(m.config.Checks, late)
	}
}

// checkArguments reports those that the module has no variable for.
func (m *module) checkArguments() {
	names := namesOf(m.all("variable"), func(b *block) string { return b.labels[0] })
	for _, name := range slices.Sorted(maps.Keys(m.given)) {
		if m.config.ByValue[addrs.Value{Module: m.Addr, Kind: addrs.Input, Name: name}] == nil {
			m.errorf(m.given[name].pos, suggest.DidYouMean(name, names), "the module %q has no input %q", m.Name, name)
		}
	}
}

func (m *module) output(b *block) {
	if b.argument("value") == nil {
		m.errorf(b.pos, "", "the output %q has no value", b.labels[0])
	}
	description, sensitive, deprecated := m.text(b, "description"), m.flag(b, "sensitive"), m.deprecation(b)
	translate := func(value *expr.Expr, preconditions *[]program.Condition, dependsOn *[]program.Dependency) {
		m.later(func(s scope) {
			*value, *preconditions, *dependsOn = s.expr(b.argument("value")), s.conditions(b.all("precondition")), s.dependencies(b)
		})
	}
	ephemeral := m.flag(b, "ephemeral")
	if m.isRoot() {
		if ephemeral {
			m.errorf(b.pos, "They are stored in the state.", "an output of the root module cannot be ephemeral")
		}
		o := &program.Output{Name: b.labels[0], Pos: b.pos, Description: description, Sensitive: sensitive}
		m.host.AddOutput(o)
		translate(&o.Value, &o.Preconditions, &o.DependsOn)
		return
	}
	v := m.addValue(addrs.Result, b.labels[0], b.pos)
	v.Description, v.Sensitive, v.Ephemeral, v.Deprecated = description, sensitive, ephemeral, deprecated
	translate(&v.Expr, &v.Preconditions, &v.DependsOn)
}

func (m *module) deprecation(b *block) string {
	text := m.text(b, "deprecated")
	if e := b.argument("deprecated"); e != nil && isBlank(text) {
		m.errorf(posOf(e.Range()), "Say what to use in its place.", "deprecated cannot be empty")
	}
	return text
}
