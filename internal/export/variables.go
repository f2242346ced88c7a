package export

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// rootVariable is one of the program's inputs.
type rootVariable struct {
	*program.Variable
	// fallback is the variable that holds the default, if that is secret. The secrets
	// file never sets the input itself, where it would outrank the user's own value.
	fallback string
	// standIn is then the input's own default. It cannot be null, which a user may give.
	standIn cty.Value
}

func (w *writer) rootVariables() string {
	for _, v := range w.config.Variables {
		w.root.variables.names.claim(v.Name)
		if v.DefaultFrom != "" {
			w.root.variables.names.claim(v.DefaultFrom)
		}
		w.variables[v.Name] = &rootVariable{Variable: v}
	}
	defaults := make([]cty.Value, len(w.config.Variables))
	for i, v := range w.config.Variables {
		if own := w.variables[v.Name]; v.Default != nil {
			defaults[i] = w.publicDefault(own)
		} else if v.DefaultFrom != "" && !w.withholdsDefault(own) {
			defaults[i] = w.standIn(own, v.DefaultFrom)
		}
	}
	var page syntax.Page
	for i, v := range w.config.Variables {
		page.Block("variable", []string{v.Name}, func() {
			writeDescription(&page, v.Description)
			writeType(&page, v, w.variables[v.Name].declaredType())
			if defaults[i].Type() != cty.NilType {
				page.Attribute("default", syntax.Value(defaults[i]))
			}
			writeFlag(&page, "sensitive", v.Sensitive)
			writeFlag(&page, "ephemeral", v.Ephemeral)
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

// secret returns the variable that stands for e, named after the first place that uses it.
func (s *scope) secret(e *expr.Secret) string {
	if name, ok := s.secrets[e]; ok {
		return name
	}
	place := strings.Join(append([]string{s.address}, s.path...), ".")
	name := s.root.variables.names.claim(leadingName(place))
	s.declareSecret(name, "The secret in "+place+".", e.Value.Type())
	s.secrets[e], s.result.Secrets[name] = name, e.Value
	return name
}

func (w *writer) declareSecret(name, description string, t cty.Type) {
	page := &w.secretVariables
	page.Block("variable", []string{name}, func() {
		writeDescription(page, description)
		page.Attribute("type", syntax.Type(t))
		writeFlag(page, "sensitive", true)
	})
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
