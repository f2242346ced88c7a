package infra

import (
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
)

// Template renders a text in Terraform's template syntax: ${name}, %{ if }, %{ for } and
// every function. The values are those that [AnyOf] takes, except that a Go value with a
// String method is its text. A name that the template uses and the values lack is an error.
func Template[S Text](text S, values map[string]any) String {
	return from[String](govalue.Template(govalue.Needed("Template", text), values))
}

// TemplateFile is [Template] for a file, which is read as by [File].
func TemplateFile[P Text](path P, values map[string]any) String {
	return from[String](govalue.TemplateFile(govalue.Needed("TemplateFile", path), values))
}
