package provider

import "github.com/zclconf/go-cty/cty"

// Function is the signature of a function that a provider defines.
type Function struct {
	Parameters []Parameter
	// Variadic takes the remaining arguments, unless it is nil.
	Variadic *Parameter
	Result   cty.Type
	// Deprecation is empty unless the function is deprecated.
	Summary, Description, Deprecation string
}

// Parameter is one parameter of a Function.
type Parameter struct {
	Name, Description       string
	Type                    cty.Type
	AllowNull, AllowUnknown bool
}

// Parameter returns the one that takes the argument at a position, which must exist.
func (f *Function) Parameter(argument int) Parameter {
	if argument < len(f.Parameters) {
		return f.Parameters[argument]
	}
	return *f.Variadic
}

// FunctionError is a function's own answer to arguments that it has no result for.
type FunctionError struct {
	Text string
	// Argument is the position of the one at fault, or -1.
	Argument int
}

func (e FunctionError) Error() string { return e.Text }
