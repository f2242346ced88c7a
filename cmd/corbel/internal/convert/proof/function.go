package proof

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// builtIn finds one of the language's own functions.
func builtIn(name string) (f function.Function, found bool) {
	for context := (funcs.Run{}).Context(name); context != nil && !found; context = context.Parent() {
		f, found = context.Functions[name]
	}
	return f, found
}

// Parameter is the type that a function converts an argument to, or else cty.NilType.
func Parameter(e *expr.Call, argument int) cty.Type {
	f, found := builtIn(e.Name)
	if !found || e.Spread && argument == len(e.Args)-1 {
		return cty.NilType
	}
	parameter := f.VarParam()
	if fixed := f.Params(); argument < len(fixed) {
		parameter = &fixed[argument]
	}
	if parameter == nil || parameter.Type.HasDynamicTypes() || parameter.Type.IsCapsuleType() {
		return cty.NilType
	}
	return parameter.Type
}

// results holds those of the functions that do not state theirs for unknown arguments.
var results = map[string]cty.Type{
	"format": cty.String, "jsonencode": cty.String, "yamlencode": cty.String, "tostring": cty.String, "join": cty.String,
	"tonumber": cty.Number, "length": cty.Number, "index": cty.Number, "sum": cty.Number, "parseint": cty.Number,
	"tobool": cty.Bool, "can": cty.Bool, "contains": cty.Bool, "formatlist": cty.List(cty.String),
}

func (fs *Forms) call(e *expr.Call) Form {
	if t, ok := results[e.Name]; ok {
		return declared(t)
	}
	if e.Spread || len(e.Args) == 0 {
		return map[string]Form{"merge": of(Mapping, Form{}), "concat": of(Sequence, Form{})}[e.Name]
	}
	args := fs.all(e.Args)
	elements := make([]Form, len(args))
	for i, arg := range args {
		elements[i] = arg.Element()
	}
	switch e.Name {
	case "try", "sensitive", "nonsensitive", "coalescelist":
		return join(args...)
	case "coalesce":
		return unified(args...)
	case "element", "one":
		return elements[0]
	case "lookup":
		return settled(unified(append(args[min(2, len(args)):], elements[0])...))
	case "tolist", "distinct":
		return of(List, settled(elements[0]))
	case "toset", "setunion", "setintersection", "setsubtract":
		return of(Set, settled(unified(elements...)))
	case "slice", "reverse", "values":
		return of(Sequence, elements[0])
	case "keys":
		return of(Sequence, Form{Kind: String})
	case "concat":
		return of(Sequence, settled(unified(elements...)))
	case "merge":
		return of(Mapping, join(elements...))
	case "zipmap", "tomap":
		return of(Mapping, settled(elements[len(elements)-1]))
	case "flatten":
		inner := args[0]
		for inner.Ordered() || inner.Kind == Set {
			inner = inner.Element()
		}
		return of(Tuple, inner)
	}
	return stated(e)
}

// stated asks a function whose parameters all have types.
func stated(e *expr.Call) Form {
	types := make([]cty.Type, len(e.Args))
	for i := range types {
		types[i] = Parameter(e, i)
	}
	if f, found := builtIn(e.Name); found && !slices.ContainsFunc(types, func(t cty.Type) bool { return t == cty.NilType }) {
		if t, err := f.ReturnType(types); err == nil {
			return declared(t)
		}
	}
	return Form{}
}
