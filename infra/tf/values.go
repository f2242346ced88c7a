package tf

import (
	"reflect"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
)

// Inputs makes the fields of a struct the variables of the scope's module, and returns them. As in
// HCL, each is converted to its type, and included HCL reads it as var.NAME. A field that is unset
// takes its value from defaults, and must be set if it has none there. [infra.Validate] adds a rule.
//
// The struct embeds infra.Object. These tags say what a Go type cannot, on its fields and on those of the structs in it:
//
//	corbel:",optional"   an input whose default is null
//	corbel:",notnull"    an input that takes its default for a null too
//	corbel:",sensitive"  an input that is secret
//	corbel:",ephemeral"  an input that is never stored
//	corbel:",required"   a member that its object must have
//	corbel:",set"        a List that is a set
//	default:"80"         the default of a member: text for a String, and else HCL
//	type:"map(any)"      any other type, in HCL
func Inputs[I infra.Value](s *infra.Scope, given, defaults I) (inputs I) {
	(*golang.Scope)(s).Inputs(given, defaults, &inputs)
	return inputs
}

// Outputs makes the fields of a struct the outputs of the scope's module, and returns
// them. The parent's included HCL reads them as module.NAME.OUTPUT.
func Outputs[O infra.Value](s *infra.Scope, outputs O) O {
	return from[O]((*golang.Scope)(s).Outputs(outputs))
}

// Local is a local value as HCL has them. Unlike with [infra.Local], nothing looks through it: it
// exists even if it is null, and a data source does not wait for the resources behind it.
func Local[V any](s *infra.Scope, name string, value V) V {
	return from[V]((*golang.Scope)(s).OpaqueLocal(name, govalue.Of(value)))
}

// Var is [infra.Var] with all that a variable block can say.
type Var[V infra.Value] struct {
	// Type is a type constraint, such as "set(string)". Without it, the type is V with the tags that [Inputs] lists.
	Type string
	// Untyped is a block without a type: it takes any value, and text from the command line as it is.
	Untyped bool
	// NotNull makes the default stand in for a null.
	NotNull bool
	// DefaultFrom keeps a secret default out of the code. It is the name under which a variable file, or any
	// other source of values, gives that default. Without a value there, the variable is required.
	DefaultFrom string

	Default     V
	Optional    bool
	Description string
	Sensitive   bool
	Ephemeral   bool
}

// Variable is [infra.Variable] under HCL's rules, which drop the members that a type lacks.
func Variable[V infra.Value](s *infra.Scope, name string, v Var[V]) V {
	declared := program.Variable{
		Name: name, Description: v.Description, Sensitive: v.Sensitive, Ephemeral: v.Ephemeral, Untyped: v.Untyped, NotNull: v.NotNull,
		DefaultFrom: v.DefaultFrom,
	}
	return from[V]((*golang.Scope)(s).TypedVariable(declared, reflect.TypeFor[V](), v.Type, v.Default, v.Optional))
}

// Secret is the value of a sensitive variable of the root module, which the first call for a name declares.
// Unlike [infra.Variable] it can stand anywhere, in a module or in a callback too.
func Secret(s *infra.Scope, name string) infra.String {
	return from[infra.String]((*golang.Scope)(s).Secret(name))
}
