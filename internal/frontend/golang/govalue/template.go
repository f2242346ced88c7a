package govalue

import (
	"maps"
	"slices"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// Template renders a text in HCL's template syntax. A literal one is checked at once.
func Template(text expr.Expr, values map[string]any) expr.Expr {
	rendered := Call("templatestring", text, templateValues(values))
	if literal, ok := KnownText(text); ok {
		parsed, err := funcs.ParseTemplate("", literal, slices.Sorted(maps.Keys(values)))
		if err != nil {
			problem := diag.FromError(err)[0]
			return Invalid(problem.Summary, problem.Detail)
		}
		if parsed.IsText() {
			return rendered
		}
	}
	return Call("tostring", rendered)
}

// TemplateFile is Template for a file, which is read when the plan is made.
func TemplateFile(path expr.Expr, values map[string]any) expr.Expr {
	return Call("tostring", Call("templatefile", path, templateValues(values)))
}

func templateValues(values map[string]any) expr.Expr {
	if values == nil {
		return &expr.Object{}
	}
	return encoder{printing: true}.encode(values)
}
