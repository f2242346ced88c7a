package synthtest

import (
	"maps"
	"reflect"
	"regexp"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/scenario"
)

// complete gives an object, and the objects in it, each attribute of t. What is unset, a provider may fill in.
func (w *walk) complete(value cty.Value, t cty.Type, reference string) cty.Value {
	bare, marks := value.Unmark()
	switch is := bare.Type(); {
	case bare.IsNull():
		return w.unset(t, reference).WithMarks(marks)
	case !bare.IsKnown():
		return value
	case t.IsObjectType() && is.IsObjectType():
		members := make(map[string]cty.Value, len(t.AttributeTypes()))
		maps.Copy(members, bare.AsValueMap())
		for name, member := range t.AttributeTypes() {
			members[name] = w.complete(members[name], member, reference+"."+name)
		}
		return cty.ObjectVal(members).WithMarks(marks)
	case t.IsListType() && t.ElementType().IsObjectType() && is.IsTupleType():
		items := bare.AsValueSlice()
		for i := range items {
			items[i] = w.complete(items[i], t.ElementType(), reference+"["+strconv.Itoa(i)+"]")
		}
		return cty.TupleVal(items).WithMarks(marks)
	default:
		return value
	}
}

func (w *walk) unset(t cty.Type, reference string) cty.Value {
	switch {
	case w.placeholders && t == cty.String:
		return cty.StringVal("${" + reference + "}")
	case w.placeholders && t.IsObjectType():
		return w.complete(cty.EmptyObjectVal, t, reference)
	default:
		return cty.DynamicVal
	}
}

// objectType lists a resource's attributes. Where no bindings tell them, as in HCL, it may have any that the program reads.
func (g *Graph) objectType(r *program.Resource, bindings reflect.Type) cty.Type {
	switch {
	case scenario.IsStack(r.Addr):
		members := maps.Clone(g.mentioned())
		members["outputs"] = cty.Object(g.mentioned())
		return cty.Object(members)
	case bindings != nil:
		return govalue.ObjectType(bindings)
	default:
		return g.bodyType(r.Body)
	}
}

func (g *Graph) bodyType(bodies ...expr.Body) cty.Type {
	members, nested := maps.Clone(g.mentioned()), map[string][]expr.Body{}
	for _, body := range bodies {
		for _, block := range body.Blocks {
			nested[block.Name] = append(nested[block.Name], block.Body)
		}
	}
	for name, bodies := range nested {
		members[name] = cty.List(g.bodyType(bodies...))
	}
	return cty.Object(members)
}

// textual matches the names that providers give to strings. A placeholder in place of a list would give wrong results.
var textual = regexp.MustCompile(`(^|_)(id|arn|name|url|uri|endpoint)$`)

// mentionedAttributes lists every name that the program may read from an object.
func mentionedAttributes(c *program.Config) map[string]cty.Type {
	m := mentions{}
	for _, r := range c.Resources {
		over, _ := r.Over()
		m.inExpression(over)
		r.Body.Each(func(_ string, e expr.Expr) { m.inExpression(e) })
		m.inConditions(r.Lifecycle.Preconditions)
		m.inConditions(r.Lifecycle.Postconditions)
	}
	for _, module := range c.Modules {
		over, _ := module.Over()
		m.inExpression(over)
	}
	for _, v := range c.Values {
		m.inExpression(v.Expr)
		if m.inConditions(v.Conditions()); v.Variable != nil {
			m.inType(v.Variable.Type)
		}
	}
	for _, output := range c.Outputs {
		m.inExpression(output.Value)
		m.inConditions(output.Preconditions)
	}
	for _, check := range c.Checks {
		m.inConditions(check.Asserts)
	}
	return m
}

type mentions map[string]cty.Type

func (m mentions) add(names ...string) {
	for _, name := range names {
		if m[name] = cty.DynamicPseudoType; textual.MatchString(name) {
			m[name] = cty.String
		}
	}
}

func (m mentions) addKey(key expr.Expr) {
	if literal, ok := key.(*expr.Literal); ok && literal.Value.Type() == cty.String && !literal.Value.IsNull() {
		m.add(literal.Value.AsString())
	}
}

func (m mentions) inExpression(e expr.Expr) {
	expr.Walk(e, func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Attr:
			m.add(e.Name)
		case *expr.Splat:
			m.add(e.Names...)
		case *expr.Index:
			m.addKey(e.Key)
		case *expr.Call:
			if e.Name == "lookup" && len(e.Args) > 1 {
				m.addKey(e.Args[1])
			}
		}
		return true
	})
}

func (m mentions) inConditions(conditions []program.Condition) {
	for _, condition := range conditions {
		m.inExpression(condition.Holds)
		m.inExpression(condition.Message)
	}
}

func (m mentions) inType(t cty.Type) {
	if t.IsCollectionType() {
		m.inType(t.ElementType())
	} else if t.IsObjectType() {
		for name, member := range t.AttributeTypes() {
			m.add(name)
			m.inType(member)
		}
	}
}
