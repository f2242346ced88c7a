package infra

import (
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
)

// Var describes an input of the program, of the type V.
type Var[V Value] struct {
	// Default is made of literals. Without one a value must be given, unless Optional is set.
	Default V
	// Optional lets the variable be null.
	Optional    bool
	Description string
	// Sensitive hides the value, and all that is made from it.
	Sensitive bool
	// Ephemeral keeps the value out of every file, saved plans too. It may then go only where the attributes of [Open] may.
	Ephemeral bool
}

// Variable declares an input in the root scope. Its value comes from --var,
// --var-file or TF_VAR_NAME. The fields of a struct are optional in it, unless
// they are tagged `corbel:",required"`.
func Variable[V Value](s *Scope, name string, v Var[V]) V {
	return from[V](s.open().Variable(program.Variable{Name: name, Description: v.Description, Sensitive: v.Sensitive, Ephemeral: v.Ephemeral, Exact: true}, v.Default, v.Optional))
}

// Validate refuses, with the message, a value of the variable for which the condition does not hold.
func Validate[M Text](s *Scope, variable Value, holds Bool, message M) {
	s.open().Validate(govalue.Of(variable), govalue.Needed("Validate", holds), govalue.Needed("Validate", message))
}

// ExportOption fits [Export].
type ExportOption struct{ description string }

// Description says what an output is.
func Description(text string) ExportOption { return ExportOption{text} }

// Export declares an output in the root scope. The value is a Value, a handle or
// anything else that [AnyOf] takes. The output is sensitive if a secret reaches it.
func Export(s *Scope, name string, value any, options ...ExportOption) {
	output := program.Output{Name: name, Value: govalue.Needed("Export", AnyOf(value))}
	for _, option := range options {
		output.Description = option.description
	}
	s.open().Export(output)
}
