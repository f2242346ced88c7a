package convert

import (
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/bindings"
)

// kind is what sort of Go type a value has. The types only have to compile: the graph does not depend on them.
type kind uint8

const (
	// nullKind is that of null, and of the elements of what is empty.
	nullKind kind = iota
	stringKind
	numberKind
	boolKind
	anyKind
	listKind
	mapKind
	structKind
	pointerKind
)

type goType struct {
	kind kind
	// element is what a list, a map or a pointer holds.
	element *goType
	*structure
}

var (
	nullType   = &goType{kind: nullKind}
	stringType = &goType{kind: stringKind}
	numberType = &goType{kind: numberKind}
	boolType   = &goType{kind: boolKind}
	anyType    = &goType{kind: anyKind}
)

func listOf(element *goType) *goType { return &goType{kind: listKind, element: element} }
func mapOf(element *goType) *goType  { return &goType{kind: mapKind, element: element} }

// pointerTo leaves all but structs as they are.
func pointerTo(t *goType) *goType {
	if t.kind != structKind {
		return t
	}
	return &goType{kind: pointerKind, element: t, structure: t.structure}
}

// structure is a struct of the bindings, or one that the converter declares.
type structure struct {
	pkg, name string
	// identity is shared by the aliases of one struct.
	identity any
	// isValue tells that it embeds infra.Object.
	isValue bool
	// fields is called when they are first needed, since some resources have very many structs.
	fields func() []field
}

type field struct {
	name, wire string
	t          *goType
	// asList tells that the pointer stands for a list of at most one, and always that it is never absent.
	asList, always, block, set, readOnly bool
}

func (s *structure) field(wire string) (field, bool) {
	i := slices.IndexFunc(s.fields(), func(f field) bool { return f.wire == wire })
	if i < 0 {
		return field{}, false
	}
	return s.fields()[i], true
}

// noun is what to call a variable of the struct.
func (s *structure) noun() string {
	words := wordsOf(s.name)
	if s.name == "Outputs" {
		return "instance"
	}
	return singular(words[len(words)-1])
}

func (t *goType) scalar() bool { return t.kind >= stringKind && t.kind <= boolKind }

// value reports whether it is an infra.Value.
func (t *goType) value() bool { return t.structure == nil || t.isValue }

func (t *goType) is(other *goType) bool {
	switch {
	case t.kind != other.kind:
		return (t.kind == nullKind || t.kind == anyKind) && (other.kind == nullKind || other.kind == anyKind)
	case t.kind == structKind:
		return t.identity == other.identity
	default:
		return t.element == nil || t.element.is(other.element)
	}
}

// mixed reports whether it holds an Any, for which several functions of infra convert less than HCL's do.
func (t *goType) mixed() bool {
	if t.kind == structKind {
		return slices.ContainsFunc(t.fields(), func(f field) bool { return f.t.mixed() })
	}
	return t.kind == anyKind || t.kind == nullKind || t.element != nil && t.element.mixed()
}

// common is a type for values of all the types.
func common(types ...*goType) *goType {
	all := nullType
	for _, t := range types {
		switch {
		case t.kind == nullKind:
		case all.kind == nullKind:
			all = t
		case t.kind == all.kind && (t.kind == listKind || t.kind == mapKind):
			all = &goType{kind: t.kind, element: common(all.element, t.element)}
		case t.structure != nil && all.structure != nil && t.identity == all.identity:
		case t.structure != nil && all.kind == mapKind || t.kind == mapKind && all.structure != nil:
			all = mapOf(anyType)
		default:
			if !t.is(all) {
				return anyType
			}
		}
	}
	return all
}

// spell writes a type as the printer's package does.
func (p *printer) spell(t *goType) string {
	switch t.kind {
	case listKind:
		return "infra.List[" + p.spell(t.element) + "]"
	case mapKind:
		return "infra.Map[" + p.spell(t.element) + "]"
	case pointerKind:
		return "*" + p.spell(t.element)
	case structKind:
		if t.pkg == p.name {
			return t.name
		}
		return t.pkg + "." + t.name
	default:
		return [...]string{"infra.Any", "infra.String", "infra.Number", "infra.Bool", "infra.Any"}[t.kind]
	}
}

// generated gives the types of the structs that gen declares together.
type generated struct {
	pkg     string
	layout  *bindings.Layout
	isValue bool
}

func (g generated) root(shape *bindings.Shape) *goType { return g.named(g.layout.Root, shape) }

func (g generated) named(name string, shape *bindings.Shape) *goType {
	type identity struct {
		layout *bindings.Layout
		shape  *bindings.Shape
	}
	var fields []field
	return &goType{kind: structKind, structure: &structure{g.pkg, name, identity{g.layout, shape}, g.isValue, func() []field {
		for i := len(fields); i < len(shape.Fields); i++ {
			fields = append(fields, g.field(name, &shape.Fields[i]))
		}
		return fields
	}}}
}

func (g generated) field(parent string, f *bindings.Field) field {
	has := func(flag string) bool { return slices.Contains(f.Flags, flag) }
	var parse func(before string) *goType
	parse = func(before string) *goType {
		outer, inner, _ := strings.Cut(before, "[")
		switch outer {
		case "":
			return g.named(g.layout.TypeName(parent, f), f.Nested)
		case "*":
			return pointerTo(parse(""))
		case "infra.List":
			return listOf(parse(inner))
		case "infra.Map":
			return mapOf(parse(inner))
		default:
			return map[string]*goType{"infra.String": stringType, "infra.Number": numberType, "infra.Bool": boolType, "infra.Any": anyType}[outer]
		}
	}
	t := parse(f.Before)
	return field{
		name: f.Name, wire: f.Wire, t: t, block: has("block"), set: has("set"),
		asList:   t.kind == pointerKind && (has("list") || has("set")),
		always:   has("required") || has("group") || slices.ContainsFunc(f.Flags, func(flag string) bool { return strings.HasPrefix(flag, "min=") }),
		readOnly: has("computed") && !has("optional") && !has("required"),
	}
}
