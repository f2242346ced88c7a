package export

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/config"
	"github.com/corbel-iac/corbel/internal/eval"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/expr"
)

func (w *writer) rootVariables() string {
	for _, v := range w.config.Variables {
		w.root.variables.names.claim(v.Name)
		w.sensitiveVariables[v.Name] = v.Sensitive
	}
	var page syntax.Page
	for _, v := range w.config.Variables {
		page.Block("variable", []string{v.Name}, func() {
			writeDescription(&page, v.Description)
			page.Attribute("type", syntax.Type(v.Type))
			hidden := v.Default != nil && w.writeDefault(&page, v)
			writeFlag(&page, "sensitive", v.Sensitive || hidden)
			w.scope(w.root, "var."+v.Name).conditions(&page, "validation", v.Validations)
		})
	}
	return page.String()
}

// writeDefault writes the default as a value, since HCL allows no function
// there. A secret one goes to the secrets file instead, which it reports.
func (w *writer) writeDefault(page *syntax.Page, v *config.Variable) (hidden bool) {
	marked, problems := eval.New("").Scope(eval.Unknowns{}).Value(v.Default)
	if problems.HasErrors() {
		w.problems = append(w.problems, problems.At(v.Pos, "var."+v.Name)...)
		return false
	}
	value, marks := marked.UnmarkDeep()
	value = withoutOptionalNulls(value, v.Type)
	if hidden = (v.Sensitive || len(marks) > 0) && !value.IsNull(); hidden {
		w.result.Secrets[v.Name] = value
	} else {
		page.Attribute("default", syntax.Value(value))
	}
	return hidden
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
	name := s.root.variables.names.claim(leadingName(place))
	s.secrets[e], s.result.Secrets[name] = name, e.Value
	page := &s.secretVariables
	page.Block("variable", []string{name}, func() {
		writeDescription(page, "The secret in "+place+".")
		page.Attribute("type", syntax.Type(e.Value.Type()))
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
