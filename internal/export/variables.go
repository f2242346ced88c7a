package export

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// rootVariable is one of the program's inputs.
type rootVariable struct {
	*program.Variable
	// fallback is the variable that holds the default, if that is secret. The secrets
	// file never sets the input itself, where it would outrank the user's own value.
	fallback string
}

func (w *writer) rootVariables() string {
	for _, v := range w.config.Variables {
		w.root.variables.names.claim(v.Name)
		w.variables[v.Name] = &rootVariable{Variable: v}
	}
	defaults := make([]cty.Value, len(w.config.Variables))
	for i, v := range w.config.Variables {
		if v.Default != nil {
			defaults[i] = w.publicDefault(w.variables[v.Name])
		}
	}
	var page syntax.Page
	for i, v := range w.config.Variables {
		page.Block("variable", []string{v.Name}, func() {
			writeDescription(&page, v.Description)
			page.Attribute("type", syntax.Type(v.Type))
			if v.Default != nil {
				page.Attribute("default", syntax.Value(defaults[i]))
			}
			writeFlag(&page, "sensitive", v.Sensitive)
			s := w.scope(w.root, "var."+v.Name)
			s.validating = true
			s.conditions(&page, "validation", v.Validations)
		})
		if v := w.variables[v.Name]; v.fallback != "" {
			page.Block("locals", nil, func() { page.Attribute(v.Name, v.orFallback()) })
		}
	}
	return page.String()
}

// publicDefault gives the default as a value, since HCL allows no function
// there. A secret one goes to a variable of its own, and leaves null.
func (w *writer) publicDefault(v *rootVariable) cty.Value {
	marked, problems := eval.New("").Scope(eval.Unknowns{}).Value(v.Default)
	if problems.HasErrors() {
		w.problems = append(w.problems, problems.At(v.Pos, "var."+v.Name)...)
		return cty.NullVal(cty.DynamicPseudoType)
	}
	value, _ := marked.UnmarkDeep()
	value = withoutOptionalNulls(value, v.Type)
	if !v.Sensitive && !v.InSecret || value.IsNull() || value.RawEquals(cty.StringVal("")) {
		return value
	}
	v.fallback = w.declareSecret(v.Name+"_default", "The default of var."+v.Name+".", v.Type, value)
	return cty.NullVal(cty.DynamicPseudoType)
}

// orFallback spells the value that was given, or else the secret default.
func (v *rootVariable) orFallback() syntax.Expr {
	given, fallback := syntax.Raw("var."+v.Name), syntax.Raw("var."+v.fallback)
	if !v.Sensitive {
		fallback = syntax.Call("nonsensitive", []syntax.Expr{fallback}, false)
	}
	isGiven := syntax.Binary("!=", given, syntax.Raw("null"))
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

// secret returns the variable that stands for e, named after the first place that uses it.
func (s *scope) secret(e *expr.Secret) string {
	if name, ok := s.secrets[e]; ok {
		return name
	}
	place := strings.Join(append([]string{s.address}, s.path...), ".")
	s.secrets[e] = s.declareSecret(leadingName(place), "The secret in "+place+".", e.Value.Type(), e.Value)
	return s.secrets[e]
}

// declareSecret adds a variable that the secrets file sets, and returns its name.
func (w *writer) declareSecret(wish, description string, t cty.Type, value cty.Value) string {
	name := w.root.variables.names.claim(wish)
	w.result.Secrets[name] = value
	page := &w.secretVariables
	page.Block("variable", []string{name}, func() {
		writeDescription(page, description)
		page.Attribute("type", syntax.Type(t))
		writeFlag(page, "sensitive", true)
	})
	return name
}

func (w *writer) rootOutputs() string {
	var page syntax.Page
	for _, output := range w.config.Outputs {
		page.Block("output", []string{output.Name}, func() {
			writeDescription(&page, output.Description)
			page.Attribute("value", w.scope(w.root, "output."+output.Name).spell(output.Value))
			writeFlag(&page, "sensitive", output.Sensitive)
		})
	}
	return page.String()
}

func writeDescription(page *syntax.Page, text string) {
	if text != "" {
		page.Attribute("description", syntax.String(text))
	}
}
