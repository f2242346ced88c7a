package govalue

import (
	"reflect"
	"unsafe"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Origin is what a struct was made from. Copies of the struct share it.
type Origin struct {
	// whole is the struct as one value, which is null for an absent block. It is nil in a provider.
	whole expr.Expr
	// list is set if the struct may be absent, and holds it once or not at all.
	list expr.Expr
	// fields holds what each field was given: an expression, or the origin of a nested struct.
	fields   []any
	Provider *program.Provider
}

// The functions here reach into structs by the offsets that reflection gave,
// since the marks and the Helds are unexported fields of other packages' types.

func (s *Shape) OriginAt(p unsafe.Pointer) **Origin {
	if s.Record {
		return new(*Origin)
	}
	return (**Origin)(unsafe.Add(p, s.Mark.Offset))
}

// held returns the expression in a value whose kind holds one, or nil.
func (s *Shape) held(p unsafe.Pointer) expr.Expr {
	if s.Kind != ListKind {
		return (*Held)(p).e
	}
	if content := *(**listContent)(p); content != nil {
		return content.e
	}
	return nil
}

// hold gives a List new content, since its copies share the old.
func (s *Shape) hold(p unsafe.Pointer, e expr.Expr) {
	if s.Kind == ListKind {
		*(**listContent)(p) = &listContent{Held: Held{e: e}}
	} else {
		(*Held)(p).e = e
	}
}

// StructAt returns the struct that a field of shape s is or points to, or nil.
func (s *Shape) StructAt(p unsafe.Pointer) unsafe.Pointer {
	if s.Kind == PointerKind {
		return *(*unsafe.Pointer)(p)
	}
	return p
}

func (s *Shape) IsStruct() bool { return s.Kind == StructKind || s.Kind == PointerKind }

// Addressed returns the shape of v and a pointer to a copy of it.
func Addressed(v any) (*Shape, unsafe.Pointer) {
	value := reflect.ValueOf(v)
	copied := reflect.New(value.Type())
	copied.Elem().Set(value)
	return ShapeOf(value.Type()), copied.UnsafePointer()
}

// Fill makes the Value that target points to stand for e.
func Fill(target any, e expr.Expr) {
	Filler{}.fill(target, e)
}

// FillAsWritten is Fill, except that it leaves nil the blocks that are known to be absent.
func FillAsWritten(target any, e expr.Expr) {
	Filler{nilIfAbsent: true}.fill(target, e)
}

type Filler struct{ nilIfAbsent bool }

func (f Filler) fill(target any, e expr.Expr) {
	pointer := reflect.ValueOf(target)
	s := ShapeOf(pointer.Type().Elem())
	if s.Kind == ForeignKind || s.Kind == interfaceKind && !heldType.Implements(s.Typ) {
		// Such a type cannot even carry the mistake, and its zero value must not pass for a result.
		mend := "Use Outputs, as infra.Str and infra.Num make them."
		if s.Typ.Kind() == reflect.Struct {
			mend = s.Problem + ". Make each field an Output, a handle or a struct of those."
		}
		panic(diag.Errorf(Caller(), "a Go %s cannot stand for a value that is not known yet", s.Typ).Mend("%s", mend))
	}
	f.Value(s, pointer.UnsafePointer(), e)
}

func (f Filler) Value(s *Shape, p unsafe.Pointer, e expr.Expr) {
	if s.Problem != "" {
		e = s.invalid()
	}
	switch s.Kind {
	case StructKind:
		if IsUnset(e) {
			f.AbsentOr(s, p, &expr.Tuple{})
		} else {
			f.Present(s, p, e)
		}
	case PointerKind:
		switch AsChoice(e).(type) {
		case *expr.Ref, *expr.Index, *expr.Symbol, *expr.Invalid:
			f.Present(s, p, e)
		case *expr.Named, *expr.Attr:
			if s.neverAbsent() {
				f.Present(s, p, e)
			} else {
				f.AbsentOr(s, p, AsList(e))
			}
		default:
			f.AbsentOr(s, p, AsList(e))
		}
	case interfaceKind:
		if heldType.Implements(s.Typ) {
			reflect.NewAt(s.Typ, p).Elem().Set(reflect.ValueOf(Held{e: e}))
		}
	case ForeignKind:
	default:
		if !IsUnset(e) {
			s.hold(p, e)
		}
	}
}

// start gives a field of shape s a struct to fill.
func (s *Shape) start(p unsafe.Pointer) (*Shape, unsafe.Pointer) {
	if s.Kind == StructKind {
		return s, p
	}
	made := reflect.New(s.Elem.Typ).UnsafePointer()
	*(*unsafe.Pointer)(p) = made
	return s.Elem, made
}

// Present fills a struct from an object that is not null.
func (f Filler) Present(s *Shape, p unsafe.Pointer, object expr.Expr) {
	s, p = s.start(p)
	for i := range s.Fields {
		member := &s.Fields[i]
		at, e := unsafe.Add(p, member.Offset), Attr(object, member)
		always := member.Required || member.group || member.Min > 0
		switch {
		case !member.Shape.IsStruct() || s.Problem != "" || s.Record && IsUnset(e):
			f.Value(member.Shape, at, e)
		case member.AsList && always && !member.Traits.Set:
			f.Present(member.Shape, at, At(e, Scalar(0)))
		case member.AsList:
			f.AbsentOr(member.Shape, at, e)
		case always:
			f.Present(member.Shape, at, e)
		default:
			f.AbsentOr(member.Shape, at, AsList(e))
		}
	}
	s.remember(p, &Origin{whole: object})
}

// AbsentOr fills a struct from a list of at most one object. Its fields are null if there is none.
func (f Filler) AbsentOr(s *Shape, p unsafe.Pointer, list expr.Expr) {
	if known, ok := list.(*expr.Tuple); ok && len(known.Items) == 1 {
		f.Present(s, p, known.Items[0])
		return
	} else if ok && f.nilIfAbsent {
		return
	}
	s, p = s.start(p)
	for i := range s.Fields {
		member := &s.Fields[i]
		at, each := unsafe.Add(p, member.Offset), Splat(list, member)
		switch {
		case !member.Shape.IsStruct() || s.Problem != "":
			f.Value(member.Shape, at, only(each))
		case member.AsList:
			f.AbsentOr(member.Shape, at, Flatten(each))
		default:
			f.AbsentOr(member.Shape, at, AsList(only(each)))
		}
	}
	s.remember(p, &Origin{whole: only(list), list: list})
}

// remember notes the fields as they are now, so that a later assignment shows.
func (s *Shape) remember(p unsafe.Pointer, o *Origin) {
	o.fields = make([]any, len(s.Fields))
	for i := range s.Fields {
		o.fields[i] = s.Fields[i].content(p)
	}
	*s.OriginAt(p) = o
}

func (f *Field) content(parent unsafe.Pointer) any {
	at := unsafe.Add(parent, f.Offset)
	switch {
	case f.Shape.Kind <= MapKind:
		return f.Shape.held(at)
	case f.Shape.IsStruct() && !f.Shape.IsRecord() && f.Shape.StructAt(at) != nil:
		return *f.Shape.Object().OriginAt(f.Shape.StructAt(at))
	default:
		return nil
	}
}

// assigned names the first field at or below field i that is no longer as o remembers it, or else is "".
func (s *Shape) assigned(p unsafe.Pointer, o *Origin, i int) string {
	f := &s.Fields[i]
	if len(o.fields) != len(s.Fields) || f.content(p) != o.fields[i] || f.Shape.Kind == interfaceKind || f.Shape.IsRecord() {
		return f.GoName
	}
	if nested, ok := o.fields[i].(*Origin); ok {
		if name := f.Shape.Object().AnyAssigned(f.Shape.StructAt(unsafe.Add(p, f.Offset)), nested); name != "" {
			return f.GoName + "." + name
		}
	}
	return ""
}

func (s *Shape) AnyAssigned(p unsafe.Pointer, o *Origin) string {
	for i := range s.Fields {
		if name := s.assigned(p, o, i); name != "" {
			return name
		}
	}
	return ""
}

// Clone copies a struct and those it points to. With mark, the copies remember their fields.
func (s *Shape) Clone(p unsafe.Pointer, mark bool) reflect.Value {
	copied := reflect.New(s.Typ)
	copied.Elem().Set(reflect.NewAt(s.Typ, p).Elem())
	for i := range s.Fields {
		f := &s.Fields[i]
		at := unsafe.Add(copied.UnsafePointer(), f.Offset)
		if f.Shape.Kind == PointerKind && f.Shape.StructAt(at) != nil {
			*(*unsafe.Pointer)(at) = f.Shape.Elem.Clone(f.Shape.StructAt(at), mark).UnsafePointer()
		}
	}
	if mark {
		var o Origin
		if before := *s.OriginAt(p); before != nil && s.AnyAssigned(p, before) == "" {
			o.whole = before.whole
			o.list = before.list
		} else if before != nil {
			o.list = before.list
		}
		s.remember(copied.UnsafePointer(), &o)
	}
	return copied
}
