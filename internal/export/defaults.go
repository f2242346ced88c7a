package export

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
)

// publicDefault gives the default as a value, since HCL allows no function
// there. A secret one goes to a variable of its own, and leaves a stand-in.
func (w *writer) publicDefault(v *rootVariable) cty.Value {
	marked, problems := eval.New("").Scope(eval.Unknowns{}).Value(v.Default)
	if problems.HasErrors() {
		w.problems = append(w.problems, problems.At(v.Pos, "var."+v.Name)...)
		return cty.NullVal(cty.DynamicPseudoType)
	}
	value, _ := marked.UnmarkDeep()
	value = withoutOptionalNulls(value, v.Type)
	if !v.Sensitive && !v.InSecret || value.IsNull() || value.RawEquals(cty.StringVal("")) || IsStandIn(value, v.Type) {
		return value
	}
	if w.withholdsDefault(v) {
		return cty.NilVal
	}
	standIn := w.standIn(v, w.root.variables.names.claim(v.Name+"_default"))
	w.result.Secrets[v.fallback] = value
	return standIn
}

// withholdsDefault reports whether included HCL reads a variable whose default is secret. It would take a stand-in for the value.
func (w *writer) withholdsDefault(v *rootVariable) bool {
	reads := func(n *program.Node) bool {
		pos := n.Pos
		if n.Value != nil && n.Value.Variable != nil {
			pos = n.Value.Module.Pos
		}
		return pos.IsHCL() && slices.ContainsFunc(n.Edges, func(e program.Edge) bool { return e.To == v.Node })
	}
	if !slices.ContainsFunc(w.config.Nodes, reads) {
		return false
	}
	w.result.Notes = append(w.result.Notes, diag.Warnf(v.Pos, "var.%s has no default in the export, since that is a secret and included HCL reads the variable", v.Name).
		Mend("Give OpenTofu a value for it."))
	return true
}

// IsStandIn reports whether a default of a type is what an export leaves in the place of a secret one.
func IsStandIn(value cty.Value, t cty.Type) bool {
	converted, err := convert.Convert(value, t)
	return err == nil && converted.RawEquals(standInFor(t.WithoutOptionalAttributesDeep()))
}

// standIn declares the variable that holds a secret default, and returns what takes the default's place.
func (w *writer) standIn(v *rootVariable, fallback string) cty.Value {
	w.declareSecret(fallback, "The default of var."+v.Name+".", v.Type)
	v.fallback = fallback
	v.standIn = standInFor(v.declaredType().WithoutOptionalAttributesDeep())
	return withoutOptionalNulls(v.standIn, v.Type)
}

// declaredType is string for a bool with a secret default, since a bool has no value to spare.
func (v *rootVariable) declaredType() cty.Type {
	if v.fallback != "" && v.Type == cty.Bool {
		return cty.String
	}
	return v.Type
}

const (
	standInText   = "(the secret default)"
	standInNumber = -7315902648137520946
	standInLength = 13
)

// standInFor returns a value that nobody gives. It is null for what holds nothing but bools.
func standInFor(t cty.Type) cty.Value {
	switch {
	case t == cty.String || t == cty.DynamicPseudoType:
		return cty.StringVal(standInText)
	case t == cty.Number:
		return cty.NumberIntVal(standInNumber)
	case t.IsMapType():
		return cty.MapVal(map[string]cty.Value{standInText: cty.NullVal(t.ElementType())})
	case t.IsListType():
		if element := standInFor(t.ElementType()); !element.IsNull() {
			return cty.ListVal([]cty.Value{element})
		}
		return cty.ListVal(slices.Repeat([]cty.Value{cty.NullVal(t.ElementType())}, standInLength))
	case t.IsObjectType():
		members, marked := map[string]cty.Value{}, false
		for _, name := range slices.Sorted(maps.Keys(t.AttributeTypes())) {
			if members[name] = cty.NullVal(t.AttributeType(name)); !marked {
				members[name] = standInFor(t.AttributeType(name))
				marked = !members[name].IsNull()
			}
		}
		if marked {
			return cty.ObjectVal(members)
		}
	}
	return cty.NullVal(t)
}

// orFallback spells the value that was given, or else the secret default.
func (v *rootVariable) orFallback() syntax.Expr {
	given, fallback := syntax.Raw("var."+v.Name), syntax.Raw("var."+v.fallback)
	if !v.Sensitive {
		fallback = syntax.Call("nonsensitive", []syntax.Expr{fallback}, false)
	}
	isGiven := syntax.Binary("!=", given, syntax.Value(v.standIn))
	if !v.standIn.Type().IsPrimitiveType() && !v.standIn.IsNull() {
		// Written out, the stand-in has another type than the variable, and would never equal it.
		encoded, _ := stdlib.JSONEncode(v.standIn)
		isGiven = syntax.Binary("!=", syntax.Call("jsonencode", []syntax.Expr{given}, false), syntax.Value(encoded))
	}
	if v.declaredType() == cty.String && v.Type == cty.Bool {
		given = syntax.Call("tobool", []syntax.Expr{given}, false)
	}
	if v.Type.HasDynamicTypes() {
		// A conditional would bring the two to one type.
		return syntax.List(given, fallback).Index(syntax.Conditional(isGiven, syntax.Raw("0"), syntax.Raw("1")))
	}
	return syntax.Conditional(isGiven, given, fallback)
}

func (s *scope) variable(v *rootVariable) syntax.Expr {
	switch {
	case v.fallback == "":
		return s.fromRoot("var", v.Name, v.Sensitive)
	case s.validating: // The local value waits for the validation.
		return v.orFallback()
	default:
		return s.fromRoot("local", v.Name, v.Sensitive)
	}
}

// withoutOptionalNulls drops the null members that conversion to t puts back.
// Elsewhere a null member stays: only a provider's schema could tell that it may go.
func withoutOptionalNulls(value cty.Value, t cty.Type) cty.Value {
	if value.IsNull() || !value.CanIterateElements() || !t.IsObjectType() && !t.IsCollectionType() {
		return value
	}
	var items []cty.Value
	members := map[string]cty.Value{}
	keyed := value.Type().IsObjectType() || value.Type().IsMapType()
	for key, element := range value.Elements() {
		switch {
		case t.IsCollectionType() && keyed:
			members[key.AsString()] = withoutOptionalNulls(element, t.ElementType())
		case t.IsCollectionType():
			items = append(items, withoutOptionalNulls(element, t.ElementType()))
		case !keyed || !t.HasAttribute(key.AsString()):
			return value
		case !element.IsNull() || !t.AttributeOptional(key.AsString()):
			members[key.AsString()] = withoutOptionalNulls(element, t.AttributeType(key.AsString()))
		}
	}
	if keyed {
		return cty.ObjectVal(members)
	}
	return cty.TupleVal(items)
}
