package govalue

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
	StructKind
	PointerKind
	interfaceKind
	// ForeignKind is a type that the language does not know.
	ForeignKind
)

// Shape is what reflection tells of a type, worked out once.
type Shape struct {
	Kind Kind
	Typ  reflect.Type
	// Elem is what a list, a map or a pointer holds.
	Elem *Shape
	// Problem says why the type cannot be used.
	Problem string

	Fields []Field
	ByName map[string]*Field
	// Mark is the embedded field that gives a struct its role. Its Offset counts from the struct's start.
	Mark reflect.StructField
	// Record tells that the struct has no mark.
	Record bool

	HoldsSensitive, HoldsComputed bool
	// mixed tells that there is an Any in it, so that its values can differ in type.
	mixed bool
}

type Field struct {
	Name, GoName string
	Offset       uintptr
	Shape        *Shape
	Traits       expr.Traits
	Min, Max     int

	Required, ComputedOnly, Secret, WriteOnly, Block, group bool
	// AsList is set on a pointer that stands for a list or a set of at most one block.
	AsList bool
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

func ShapeOf(t reflect.Type) *Shape { return inspect(t, nil) }

// IsValue reports whether t is a Value or a struct of the bindings.
func IsValue(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[Value]()) || ShapeOf(t).IsStruct() && !ShapeOf(t).IsRecord()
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
		return ShapeOf(value.Type()).Kind
	}
}

// inspect finds the shape of t, which lies within the enclosing types.
func inspect(t reflect.Type, enclosing []reflect.Type) *Shape {
	if known, ok := shapes.Load(t); ok {
		return known.(*Shape)
	}
	for _, outer := range enclosing {
		if outer == t {
			return &Shape{Kind: ForeignKind, Typ: t, Problem: t.String() + " holds itself, which no value's type can"}
		}
	}
	enclosing = append(enclosing, t)
	s := &Shape{Kind: ForeignKind, Typ: t}
	switch {
	case t == heldType:
		s.Kind = AnyKind
	case t.Kind() == reflect.Interface && t.Implements(reflect.TypeFor[Value]()):
		s.Kind = interfaceKind
	case t.Kind() == reflect.Pointer && inspect(t.Elem(), enclosing).Kind == StructKind:
		s.Kind, s.Elem = PointerKind, ShapeOf(t.Elem())
	case t.Kind() != reflect.Struct:
	case t.NumField() == 2 && t.Field(1).Type == heldType:
		s.inspectHeld(t.Field(0).Type.Elem().Out(0), enclosing)
	case t.NumField() == 3 && t.Field(1).Type == listMarkType:
		content := t.Field(2).Type.Elem()
		s.Kind, s.Elem = ListKind, inspect(content.Field(2).Type.Elem(), enclosing)
	default:
		s.inspectStruct(enclosing)
	}
	if s.Kind == ForeignKind && s.Problem == "" {
		s.Problem = t.String() + " is not an Output, a List, a Map, an Any or a struct of those"
	}
	if s.Elem != nil {
		s.Problem, s.HoldsSensitive, s.HoldsComputed = s.Elem.Problem, s.Elem.HoldsSensitive, s.Elem.HoldsComputed
	}
	s.mixed = s.mixed || s.Kind == AnyKind || s.Kind == interfaceKind || s.Elem != nil && s.Elem.mixed
	known, _ := shapes.LoadOrStore(t, s)
	return known.(*Shape)
}

// inspectHeld reads the T of the field [0]func() T, with which an Output, a Map and an Any start.
func (s *Shape) inspectHeld(content reflect.Type, enclosing []reflect.Type) {
	switch content.Kind() {
	case reflect.String:
		s.Kind = StringKind
	case reflect.Float64:
		s.Kind = NumberKind
	case reflect.Bool:
		s.Kind = BoolKind
	case reflect.Map:
		s.Kind, s.Elem = MapKind, inspect(content.Elem(), enclosing)
	default:
		s.Kind = AnyKind
	}
}

func isMark(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() > 0 && markTypes[t.Field(t.NumField()-1).Type]
}

func (s *Shape) inspectStruct(enclosing []reflect.Type) {
	var members []reflect.StructField
	for _, member := range reflect.VisibleFields(s.Typ) {
		offset, direct := offsetOf(s.Typ, member.Index)
		member.Offset = offset
		switch {
		case !direct:
		case member.Anonymous && isMark(member.Type):
			s.Kind, s.Mark = StructKind, member
		case member.IsExported() && !member.Anonymous && member.Tag.Get("corbel") != "-":
			members = append(members, member)
		}
	}
	if s.Kind != StructKind {
		s.inspectRecord(enclosing)
		return
	}
	fields := make([]Field, len(members))
	for i, member := range members {
		fields[i] = newField(member, inspect(member.Type, enclosing))
	}
	s.setFields(fields)
}

func (s *Shape) setFields(fields []Field) {
	s.Fields, s.ByName = fields, make(map[string]*Field, len(fields))
	for i := range fields {
		f := &fields[i]
		if f.Shape.Problem != "" {
			s.Problem = fmt.Sprintf("%s.%s: %s", s.Typ, f.GoName, f.Shape.Problem)
		}
		if twin := s.ByName[f.Name]; twin != nil {
			s.Problem = fmt.Sprintf("%s: the fields %s and %s are both called %q", s.Typ, twin.GoName, f.GoName, f.Name)
		}
		s.ByName[f.Name] = f
		s.HoldsSensitive = s.HoldsSensitive || f.Secret || f.Shape.HoldsSensitive
		s.HoldsComputed = s.HoldsComputed || f.ComputedOnly || f.Shape.HoldsComputed
		s.mixed = s.mixed || f.Shape.mixed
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

func newField(member reflect.StructField, of *Shape) Field {
	name, flags, flagged := strings.Cut(member.Tag.Get("corbel"), ",")
	if name == "" {
		name = SnakeCase(member.Name)
	}
	f := Field{Name: name, GoName: member.Name, Offset: member.Offset, Shape: of}
	// Users can put a set in any List of their own structs.
	f.Traits = expr.Traits{Set: !flagged && of.Kind == ListKind, HoldsSensitive: of.HoldsSensitive}
	var optional, computed, list bool
	switches := map[string]*bool{
		"required": &f.Required, "optional": &optional, "computed": &computed, "sensitive": &f.Traits.Sensitive,
		"writeonly": &f.WriteOnly, "block": &f.Block, "group": &f.group, "list": &list, "set": &f.Traits.Set,
	}
	for flag := range strings.SplitSeq(flags, ",") {
		switch flag, number, _ := strings.Cut(flag, "="); {
		case flag == "min":
			f.Min, _ = strconv.Atoi(number)
		case flag == "max":
			f.Max, _ = strconv.Atoi(number)
		case switches[flag] != nil:
			*switches[flag] = true
		}
	}
	f.ComputedOnly = computed && !optional && !f.Required
	f.Secret = f.WriteOnly || f.Traits.Sensitive
	f.AsList = of.Kind == PointerKind && (list || f.Traits.Set)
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

// Object returns the struct that s is, points to or is a collection of, at any depth, or else nil.
func (s *Shape) Object() *Shape {
	for s != nil && s.Kind != StructKind {
		s = s.Elem
	}
	return s
}
