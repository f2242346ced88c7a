package infer

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

func (s scope) call(e *expr.Call) Type {
	args := make([]Type, len(e.Args))
	for i, arg := range e.Args {
		if args[i] = s.of(arg); e.Spread && i == len(args)-1 {
			args[i] = args[i].element()
		}
	}
	if e.Provider != nil {
		return s.mixed(s.providerResult(e), e)
	}
	if len(args) > 0 {
		if t, ok := s.passing(e, args); ok {
			return t
		}
	}
	return s.mixed(fixedResult(e), e)
}

func (s scope) providerResult(e *expr.Call) Type {
	for source, all := range s.schemas {
		if f := all.Functions[e.ProviderFunction()]; f != nil && source.Matches(e.Provider.Source) {
			return Declared(f.Result)
		}
	}
	return Type{Kind: Any}
}

// passing covers the functions whose result is made of parts of their arguments.
func (s scope) passing(e *expr.Call, args []Type) (t Type, ok bool) {
	first, last := args[0], args[len(args)-1]
	switch strings.TrimPrefix(e.Name, "core::") {
	case "try", "coalesce", "coalescelist":
		return anyType(args), true
	case "sensitive":
		return first.marked(true), true
	case "nonsensitive", "ephemeralasnull":
		first.Sensitive = first.Sensitive && strings.HasSuffix(e.Name, "ephemeralasnull")
		return first, true
	case "element", "one":
		return first.element(), true
	case "lookup":
		t = s.pick(first, e.Args[min(1, len(args)-1)])
		return anyType(append(args[min(2, len(args)):], t)), true
	case "tolist", "distinct", "reverse", "slice", "values", "matchkeys":
		return listOf(first.element()), true
	case "chunklist":
		return listOf(listOf(first.element())), true
	case "concat":
		return listOf(anyType(args).element()), true
	case "toset", "setunion", "setintersection", "setsubtract":
		return setOf(anyType(args).element()), true
	case "flatten":
		for t = first; t.Kind == List; {
			t = t.element()
		}
		return listOf(t), true
	case "tomap":
		return mapOf(first.element()), true
	case "zipmap":
		return mapOf(last.element()), true
	case "merge":
		return merged(args), true
	case "keys":
		return listOf(Type{Kind: String}).marked(first.Sensitive), true
	case "length":
		return Type{Kind: Number, Sensitive: first.Sensitive}, true
	}
	return Type{}, false
}

func anyType(types []Type) (t Type) {
	for _, each := range types {
		t = either(t, each)
	}
	return t
}

func merged(args []Type) Type {
	members, element := map[string]Type{}, Type{}
	for _, arg := range args {
		for name := range maps.Keys(arg.Members) {
			members[name] = either(members[name], arg.member(name))
		}
		element = either(element, arg.element())
	}
	if slices.ContainsFunc(args, func(arg Type) bool { return arg.Kind != Object }) {
		return mapOf(element)
	}
	return objectOf(members)
}

// untold holds the results of the functions that do not state theirs for unknown arguments.
var untold = map[string]Type{
	"format": {Kind: String}, "formatlist": listOf(Type{Kind: String}), "jsonencode": {Kind: String}, "yamlencode": {Kind: String},
	"templatefile": {Kind: String}, "templatestring": {Kind: String}, "tostring": {Kind: String}, "join": {Kind: String},
	"replace": {Kind: String}, "indent": {Kind: String}, "timestamp": {Kind: String}, "uuid": {Kind: String}, "bcrypt": {Kind: String},
	"tonumber": {Kind: Number}, "parseint": {Kind: Number}, "sum": {Kind: Number}, "index": {Kind: Number},
	"tobool": {Kind: Bool}, "can": {Kind: Bool}, "contains": {Kind: Bool}, "issensitive": {Kind: Bool},
}

// fixedResult asks the function itself, with unknowns for all but literal arguments.
func fixedResult(e *expr.Call) Type {
	if t, ok := untold[strings.TrimPrefix(e.Name, "core::")]; ok {
		return t
	}
	for context := (funcs.Run{}).Context(e.Name); context != nil; context = context.Parent() {
		f, found := context.Functions[e.Name]
		if !found {
			continue
		}
		args := make([]cty.Value, len(e.Args))
		for i, arg := range e.Args {
			args[i] = cty.UnknownVal(cty.String)
			if p := f.Params(); i < len(p) {
				args[i] = cty.UnknownVal(p[i].Type)
			} else if f.VarParam() != nil {
				args[i] = cty.UnknownVal(f.VarParam().Type)
			}
			if literal, ok := arg.(*expr.Literal); ok && literal.Value.Type().Equals(args[i].Type()) {
				args[i] = literal.Value
			}
		}
		if result, err := f.ReturnTypeForValues(args); err == nil {
			return Declared(result)
		}
	}
	return Type{Kind: Any}
}
