package golang

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Kind is what sort of value a Go type holds.
type Kind uint8

// The kinds. Those up to MapKind hold one expression.
const (
	StringKind Kind = iota
	NumberKind
	BoolKind
	AnyKind
	ListKind
	MapKind
	structKind
	pointerKind
	interfaceKind
	// ForeignKind is a type that the language does not know.
	ForeignKind
)

// shape is what reflection tells of a type, worked out once.
type shape struct {
	kind Kind
	typ  reflect.Type
	// elem is what a list, a map or a pointer holds.
	elem *shape
	// problem says why the type cannot be used.
	problem string

	fields []field
	byName map[string]*field
	// mark is the embedded field that gives a struct its role. Its Offset counts from the struct's start.
	mark reflect.StructField
	// record tells that the struct has no mark.
	record bool

	holdsSensitive, holdsComputed bool
	// mixed tells that there is an Any in it, so that its values can differ in type.
	mixed bool
}

type field struct {
	name, goName string
	offset       uintptr
	shape        *shape
	traits       expr.Traits
	min, max     int

	required, computedOnly, secret, writeOnly, block, group bool
	// asList is set on a pointer that stands for a list or a set of at most one block.
	asList bool
}

var (
	shapes       sync.Map
	heldType     = reflect.TypeFor[Held]()
	listMarkType = reflect.TypeFor[ListMark]()
	markTypes    = map[reflect.Type]bool{
		reflect.TypeFor[NestedMark](): true, reflect.TypeFor[ObjectMark](): true, reflect.TypeFor[ResourceMark](): true,
		reflect.TypeFor[DataSourceMark](): true, reflect.TypeFor[EphemeralMark](): true, reflect.TypeFor[ProviderMark](): true,
	}
)

func shapeOf(t reflect.Type) *shape { return inspect(t, nil) }

// isValue reports whether t is a Value or a struct of the bindings.
func isValue(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[Value]()) || shapeOf(t).isStruct() && !shapeOf(t).isRecord()
}

// KindOf tells what a Value holds, or what a Go string, number or bool would become.
func KindOf(v any) Kind {
	switch value := reflect.ValueOf(v); {
	case !value.IsValid():
		return ForeignKind
	case value.Kind() == reflect.String:
		return StringKind
	case value.Kind() == reflect.Bool:
		return BoolKind
	case value.CanInt() || value.CanUint() || value.CanFloat():
		return NumberKind
	default:
		return shapeOf(value.Type()).kind
	}
}

// inspect finds the shape of t, which lies within the enclosing types.
func inspect(t reflect.Type, enclosing []reflect.Type) *shape {
	if known, ok := shapes.Load(t); ok {
		return known.(*shape)
	}
	for _, outer := range enclosing {
		if outer == t {
			return &shape{kind: ForeignKind, typ: t, problem: t.String() + " holds itself, which no value's type can"}
		}
	}
	enclosing = append(enclosing, t)
	s := &shape{kind: ForeignKind, typ: t}
	switch {
	case t == heldType:
		s.kind = AnyKind
	case t.Kind() == reflect.Interface && t.Implements(reflect.TypeFor[Value]()):
		s.kind = interfaceKind
	case t.Kind() == reflect.Pointer && inspect(t.Elem(), enclosing).kind == structKind:
		s.kind, s.elem = pointerKind, shapeOf(t.Elem())
	case t.Kind() != reflect.Struct:
	case t.NumField() == 2 && t.Field(1).Type == heldType:
		s.inspectHeld(t.Field(0).Type.Elem().Out(0), enclosing)
	case t.NumField() == 3 && t.Field(1).Type == listMarkType:
		content := t.Field(2).Type.Elem()
		s.kind, s.elem = ListKind, inspect(content.Field(2).Type.Elem(), enclosing)
	default:
		s.inspectStruct(enclosing)
	}
	if s.kind == ForeignKind && s.problem == "" {
		s.problem = t.String() + " is not an Output, a List, a Map, an Any or a struct of those"
	}
	if s.elem != nil {
		s.problem, s.holdsSensitive, s.holdsComputed = s.elem.problem, s.elem.holdsSensitive, s.elem.holdsComputed
	}
	s.mixed = s.mixed || s.kind == AnyKind || s.kind == interfaceKind || s.elem != nil && s.elem.mixed
	known, _ := shapes.LoadOrStore(t, s)
	return known.(*shape)
}

// inspectHeld reads the T of the field [0]func() T, with which an Output, a Map and an Any start.
func (s *shape) inspectHeld(content reflect.Type, enclosing []reflect.Type) {
	switch content.Kind() {
	case reflect.String:
		s.kind = StringKind
	case reflect.Float64:
		s.kind = NumberKind
	case reflect.Bool:
		s.kind = BoolKind
	case reflect.Map:
		s.kind, s.elem = MapKind, inspect(content.Elem(), enclosing)
	default:
		s.kind = AnyKind
	}
}

func isMark(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() > 0 && markTypes[t.Field(t.NumField()-1).Type]
}

func (s *shape) inspectStruct(enclosing []reflect.Type) {
	var members []reflect.StructField
	for _, member := range reflect.VisibleFields(s.typ) {
		offset, direct := offsetOf(s.typ, member.Index)
		member.Offset = offset
		switch {
		case !direct:
		case member.Anonymous && isMark(member.Type):
			s.kind, s.mark = structKind, member
		case member.IsExported() && !member.Anonymous && member.Tag.Get("corbel") != "-":
			members = append(members, member)
		}
	}
	if s.kind != structKind {
		s.inspectRecord(enclosing)
		return
	}
	fields := make([]field, len(members))
	for i, member := range members {
		fields[i] = newField(member, inspect(member.Type, enclosing))
	}
	s.setFields(fields)
}

func (s *shape) setFields(fields []field) {
	s.fields, s.byName = fields, make(map[string]*field, len(fields))
	for i := range fields {
		f := &fields[i]
		if f.shape.problem != "" {
			s.problem = fmt.Sprintf("%s.%s: %s", s.typ, f.goName, f.shape.problem)
		}
		if twin := s.byName[f.name]; twin != nil {
			s.problem = fmt.Sprintf("%s: the fields %s and %s are both called %q", s.typ, twin.goName, f.goName, f.name)
		}
		s.byName[f.name] = f
		s.holdsSensitive = s.holdsSensitive || f.secret || f.shape.holdsSensitive
		s.holdsComputed = s.holdsComputed || f.computedOnly || f.shape.holdsComputed
		s.mixed = s.mixed || f.shape.mixed
	}
}

// offsetOf fails for a field that is reached through an embedded pointer.
func offsetOf(t reflect.Type, index []int) (offset uintptr, direct bool) {
	for _, i := range index {
		if t.Kind() != reflect.Struct {
			return 0, false
		}
		offset, t = offset+t.Field(i).Offset, t.Field(i).Type
	}
	return offset, true
}

func newField(member reflect.StructField, of *shape) field {
	name, flags, flagged := strings.Cut(member.Tag.Get("corbel"), ",")
	if name == "" {
		name = SnakeCase(member.Name)
	}
	f := field{name: name, goName: member.Name, offset: member.Offset, shape: of}
	// Users can put a set in any List of their own structs.
	f.traits = expr.Traits{Set: !flagged && of.kind == ListKind, HoldsSensitive: of.holdsSensitive}
	var optional, computed, list bool
	switches := map[string]*bool{
		"required": &f.required, "optional": &optional, "computed": &computed, "sensitive": &f.traits.Sensitive,
		"writeonly": &f.writeOnly, "block": &f.block, "group": &f.group, "list": &list, "set": &f.traits.Set,
	}
	for flag := range strings.SplitSeq(flags, ",") {
		switch flag, number, _ := strings.Cut(flag, "="); {
		case flag == "min":
			f.min, _ = strconv.Atoi(number)
		case flag == "max":
			f.max, _ = strconv.Atoi(number)
		case switches[flag] != nil:
			*switches[flag] = true
		}
	}
	f.computedOnly = computed && !optional && !f.required
	f.secret = f.writeOnly || f.traits.Sensitive
	f.asList = of.kind == pointerKind && (list || f.traits.Set)
	return f
}

// SnakeCase turns VpcID into vpc_id, DNSName into dns_name and SubnetIDs into subnet_ids.
func SnakeCase(name string) string {
	letters := []rune(name)
	lowerAt := func(i int) bool { return i < len(letters) && unicode.IsLower(letters[i]) }
	var text strings.Builder
	for i, letter := range letters {
		if i > 0 && unicode.IsUpper(letter) && letters[i-1] != '_' {
			plural := lowerAt(i+1) && letters[i+1] == 's' && !lowerAt(i+2)
			if !unicode.IsUpper(letters[i-1]) || lowerAt(i+1) && !plural {
				text.WriteByte('_')
			}
		}
		text.WriteRune(unicode.ToLower(letter))
	}
	return text.String()
}

// object returns the struct that s is, points to or is a collection of, at any depth, or else nil.
func (s *shape) object() *shape {
	for s != nil && s.kind != structKind {
		s = s.elem
	}
	return s
}
