package export

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// writeInputs writes the variables that a Go module has declared for itself, and their arguments.
func (w *writer) writeInputs(m *module) {
	for _, input := range m.arguments {
		v, argument := input.Variable, input.Expr
		fallback := v.Default
		if v.Sensitive && fallback != nil && fallback != expr.Null {
			// A default cannot refer to the variable that holds a secret, so the call passes it.
			if argument == nil {
				argument = fallback
			} else if v.NotNull {
				argument = &expr.Conditional{If: &expr.Binary{Op: "==", X: argument, Y: expr.Null}, Then: fallback, Else: argument}
			}
			fallback = nil
		}
		m.inputs.Block("variable", []string{v.Name}, func() {
			writeType(&m.inputs, v, v.Type)
			if fallback != nil {
				value, problems := eval.New("").Scope(eval.Unknowns{}).Value(fallback)
				if w.problems = append(w.problems, problems.At(v.Pos, input.Addr.String())...); problems == nil {
					m.inputs.Attribute("default", syntax.Value(withoutOptionalNulls(value, v.Type)))
				}
			}
			writeFlag(&m.inputs, "sensitive", v.Sensitive)
			writeFlag(&m.inputs, "ephemeral", v.Ephemeral)
			s := w.scope(m, input.Addr.String())
			s.validating = true
			s.conditions(&m.inputs, "validation", v.Validations)
		})
		if argument != nil {
			m.given = append(m.given, local{v.Name, w.scope(m.parent, string(m.Addr)).spellAt(v.Name, argument)})
		}
	}
}

func writeType(page *syntax.Page, v *program.Variable, t cty.Type) {
	if !v.Untyped {
		page.Attribute("type", syntax.TypeWithDefaults(t, v.Defaults))
	}
	if v.NotNull {
		page.Attribute("nullable", syntax.Raw("false"))
	}
}
