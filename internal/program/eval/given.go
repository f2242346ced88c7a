package eval

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/funcs"
	"github.com/corbel-iac/corbel/internal/suggest"
)

// givenCheck finds what conversion to a variable's type would do to a value in silence.
type givenCheck struct {
	// exact asks for more than the limits of numbers.
	exact bool
	// secret keeps keys and names out of the problems.
	secret   bool
	problems diag.List
}

func (c *givenCheck) report(path string, problem diag.Diagnostic) {
	c.problems = append(c.problems, problem.On("", strings.TrimPrefix(path, ".")))
}

// before looks at a value without marks, before it is converted to t.
func (c *givenCheck) before(v cty.Value, t cty.Type, path string) {
	if !v.IsKnown() || v.IsNull() {
		return
	}
	keyed := v.Type().IsObjectType() || v.Type().IsMapType()
	switch {
	case !v.CanIterateElements():
		if refusal, ok := checkNumber(v, t).(funcs.Refusal); ok { //nolint:errorlint // It is not wrapped.
			c.report(path, refusal.Diagnostic)
		}
	case keyed && t.IsObjectType():
		for key, member := range v.Elements() {
			if name := key.AsString(); t.HasAttribute(name) {
				c.before(member, t.AttributeType(name), path+"."+name)
			} else if c.exact {
				c.report(path, c.noSuchField(name, t))
			}
		}
	default:
		element := cty.DynamicPseudoType
		if t.IsCollectionType() {
			element = t.ElementType()
		}
		for key, member := range v.Elements() {
			c.before(member, element, path+c.step(key))
		}
	}
}

// checkNumber refuses a number past the limits, and a text that conversion to t would make one of.
func checkNumber(v cty.Value, t cty.Type) error {
	if v.Type() != cty.String || t != cty.Number {
		return funcs.CheckNumber(v)
	}
	if err := funcs.CheckDigits(v.AsString()); err != nil {
		return err
	}
	number, _ := cty.ParseNumberVal(v.AsString()) // Conversion reports a text that is no number.
	return funcs.CheckNumber(number)
}

func (c *givenCheck) step(key cty.Value) string {
	switch {
	case key.Type() == cty.Number && key.IsKnown():
		return "[" + key.AsBigFloat().String() + "]"
	case key.Type() == cty.String && key.IsKnown() && !c.secret:
		return "[" + strconv.Quote(key.AsString()) + "]"
	default:
		return "[*]"
	}
}

func (c *givenCheck) noSuchField(name string, t cty.Type) diag.Diagnostic {
	fields := slices.Sorted(maps.Keys(t.AttributeTypes()))
	nearest := suggest.DidYouMean(name, slices.Values(fields))
	problem := diag.Errorf(diag.Pos{}, "the object has no field %q", name)
	if c.secret && nearest == "" {
		problem.Summary = "the value has a field that the object lacks"
	}
	return problem.Mend("%s", cmp.Or(nearest, fmt.Sprintf("Its fields are %s.", strings.Join(fields, ", "))))
}

// after compares a value with its conversion to t. The elements of a collection get one type, even where t leaves it open.
func (c *givenCheck) after(v, converted cty.Value, t cty.Type, path string) {
	switch {
	case !c.exact || !t.HasDynamicTypes() || !v.IsKnown() || v.IsNull() || t.IsSetType():
	case v.Type().IsPrimitiveType():
		if v.Type() != converted.Type() {
			c.report(path, diag.Errorf(diag.Pos{}, "this %s would become a %s, as in the other elements", v.Type().FriendlyName(), converted.Type().FriendlyName()).
				Mend("Give it one type in all elements, or declare the variable as an Any and read it with infra.As."))
		}
	default:
		for key, member := range v.Elements() {
			inner := cty.DynamicPseudoType
			if t.IsCollectionType() {
				inner = t.ElementType()
			} else if t.IsObjectType() {
				inner = t.AttributeType(key.AsString())
			}
			switch {
			case converted.Type().IsSetType():
				return
			case converted.Type().IsObjectType():
				c.after(member, converted.GetAttr(key.AsString()), inner, path+c.step(key))
			default:
				c.after(member, converted.Index(key), inner, path+c.step(key))
			}
		}
	}
}
