package golang

import (
	"reflect"
	"unsafe"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// origin is what a struct was made from. Copies of the struct share it.
type origin struct {
	// whole is the struct as one value, which is null for an absent block. It is nil in a provider.
	whole expr.Expr
	// list is set if the struct may be absent, and holds it once or not at all.
	list expr.Expr
	// fields holds what each field was given: an expression, or the origin of a nested struct.
	fields   []any
	provider *program.Provider
}

// The functions here reach into structs by the offsets that reflection gave,
// since the marks and the Helds are unexported fields of other packages' types.

func (s *shape) originAt(p unsafe.Pointer) **origin {
	if s.record {
		return new(*origin)
	}
	return (**origin)(unsafe.Add(p, s.mark.Offset))
}

// held returns the expression in a value whose kind holds one, or nil.
func (s *shape) held(p unsafe.Pointer) expr.Expr {
	if s.kind != ListKind {
		return (*Held)(p).e
	}
	if content := *(**listContent)(p); content != nil {
		return content.e
	}
	return nil
}

// hold gives a List new content, since its copies share the old.
func (s *shape) hold(p unsafe.Pointer, e expr.Expr) {
	if s.kind == ListKind {
		*(**listContent)(p) = &listContent{Held: Held{e: e}}
	} else {
		(*Held)(p).e = e
	}
}

// structAt returns the struct that a field of shape s is or points to, or nil.
func (s *shape) structAt(p unsafe.Pointer) unsafe.Pointer {
	if s.kind == pointerKind {
		return *(*unsafe.Pointer)(p)
	}
	return p
}

func (s *shape) isStruct() bool { return s.kind == structKind || s.kind == pointerKind }

// addressed returns the shape of v and a pointer to a copy of it.
func addressed(v any) (*shape, unsafe.Pointer) {
	value := reflect.ValueOf(v)
	copied := reflect.New(value.Type())
	copied.Elem().Set(value)
	return shapeOf(value.Type()), copied.UnsafePointer()
}

// Fill makes the Value that target points to stand for e.
func Fill(target any, e expr.Expr) {
	filler{}.fill(target, e)
}

// FillAsWritten is Fill, except that it leaves nil the blocks that are known to be absent.
func FillAsWritten(target any, e expr.Expr) {
	filler{nilIfAbsent: true}.fill(target, e)
}

type filler struct{ nilIfAbsent bool }

func (f filler) fill(target any, e expr.Expr) {
	pointer := reflect.ValueOf(target)
	s := shapeOf(pointer.Type().Elem())
	if s.kind == ForeignKind || s.kind == interfaceKind && !heldType.Implements(s.typ) {
		// Such a type cannot even carry the mistake, and its zero value must not pass for a result.
		mend := "Use Outputs, as infra.Str and infra.Num make them."
		if s.typ.Kind() == reflect.Struct {
			mend = s.problem + ". Make each field an Output, a handle or a struct of those."
		}
		panic(diag.Errorf(Caller(), "a Go %s cannot stand for a value that is not known yet", s.typ).Mend("%s", mend))
	}
	f.value(s, pointer.UnsafePointer(), e)
}

func (f filler) value(s *shape, p unsafe.Pointer, e expr.Expr) {
	if s.problem != "" {
		e = s.invalid()
	}
	switch s.kind {
	case structKind:
		if isUnset(e) {
			f.absentOr(s, p, &expr.Tuple{})
		} else {
			f.present(s, p, e)
		}
	case pointerKind:
		switch asChoice(e).(type) {
		case *expr.Ref, *expr.Index, *expr.Symbol, *expr.Invalid:
			f.present(s, p, e)
		case *expr.Named, *expr.Attr:
			if s.neverAbsent() {
				f.present(s, p, e)
			} else {
				f.absentOr(s, p, asList(e))
			}
		default:
			f.absentOr(s, p, asList(e))
		}
	case interfaceKind:
		if heldType.Implements(s.typ) {
			reflect.NewAt(s.typ, p).Elem().Set(reflect.ValueOf(Held{e: e}))
		}
	case ForeignKind:
	default:
		if !isUnset(e) {
			s.hold(p, e)
		}
	}
}

// start gives a field of shape s a struct to fill.
func (s *shape) start(p unsafe.Pointer) (*shape, unsafe.Pointer) {
	if s.kind == structKind {
		return s, p
	}
	made := reflect.New(s.elem.typ).UnsafePointer()
	*(*unsafe.Pointer)(p) = made
	return s.elem, made
}

// present fills a struct from an object that is not null.
func (f filler) present(s *shape, p unsafe.Pointer, object expr.Expr) {
	s, p = s.start(p)
	for i := range s.fields {
		member := &s.fields[i]
		at, e := unsafe.Add(p, member.offset), attr(object, member)
		always := member.required || member.group || member.min > 0
		switch {
		case !member.shape.isStruct() || s.problem != "" || s.record && isUnset(e):
			f.value(member.shape, at, e)
		case member.asList && always && !member.traits.Set:
			f.present(member.shape, at, At(e, Scalar(0)))
		case member.asList:
			f.absentOr(member.shape, at, e)
		case always:
			f.present(member.shape, at, e)
		default:
			f.absentOr(member.shape, at, asList(e))
		}
	}
	s.remember(p, &origin{whole: object})
}

// absentOr fills a struct from a list of at most one object. Its fields are null if there is none.
func (f filler) absentOr(s *shape, p unsafe.Pointer, list expr.Expr) {
	if known, ok := list.(*expr.Tuple); ok && len(known.Items) == 1 {
		f.present(s, p, known.Items[0])
		return
	} else if ok && f.nilIfAbsent {
		return
	}
	s, p = s.start(p)
	for i := range s.fields {
		member := &s.fields[i]
		at, each := unsafe.Add(p, member.offset), splat(list, member)
		switch {
		case !member.shape.isStruct() || s.problem != "":
			f.value(member.shape, at, only(each))
		case member.asList:
			f.absentOr(member.shape, at, flatten(each))
		default:
			f.absentOr(member.shape, at, asList(only(each)))
		}
	}
	s.remember(p, &origin{whole: only(list), list: list})
}

// remember notes the fields as they are now, so that a later assignment shows.
func (s *shape) remember(p unsafe.Pointer, o *origin) {
	o.fields = make([]any, len(s.fields))
	for i := range s.fields {
		o.fields[i] = s.fields[i].content(p)
	}
	*s.originAt(p) = o
}

func (f *field) content(parent unsafe.Pointer) any {
	at := unsafe.Add(parent, f.offset)
	switch {
	case f.shape.kind <= MapKind:
		return f.shape.held(at)
	case f.shape.isStruct() && !f.shape.isRecord() && f.shape.structAt(at) != nil:
		return *f.shape.object().originAt(f.shape.structAt(at))
	default:
		return nil
	}
}

// assigned names the first field at or below field i that is no longer as o remembers it, or else is "".
func (s *shape) assigned(p unsafe.Pointer, o *origin, i int) string {
	f := &s.fields[i]
	if len(o.fields) != len(s.fields) || f.content(p) != o.fields[i] || f.shape.kind == interfaceKind || f.shape.isRecord() {
		return f.goName
	}
	if nested, ok := o.fields[i].(*origin); ok {
		if name := f.shape.object().anyAssigned(f.shape.structAt(unsafe.Add(p, f.offset)), nested); name != "" {
			return f.goName + "." + name
		}
	}
	return ""
}

func (s *shape) anyAssigned(p unsafe.Pointer, o *origin) string {
	for i := range s.fields {
		if name := s.assigned(p, o, i); name != "" {
			return name
		}
	}
	return ""
}

// clone copies a struct and those it points to. With mark, the copies remember their fields.
func (s *shape) clone(p unsafe.Pointer, mark bool) reflect.Value {
	copied := reflect.New(s.typ)
	copied.Elem().Set(reflect.NewAt(s.typ, p).Elem())
	for i := range s.fields {
		f := &s.fields[i]
		at := unsafe.Add(copied.UnsafePointer(), f.offset)
		if f.shape.kind == pointerKind && f.shape.structAt(at) != nil {
			*(*unsafe.Pointer)(at) = f.shape.elem.clone(f.shape.structAt(at), mark).UnsafePointer()
		}
	}
	if mark {
		var o origin
		if before := *s.originAt(p); before != nil && s.anyAssigned(p, before) == "" {
			o.whole = before.whole
			o.list = before.list
		} else if before != nil {
			o.list = before.list
		}
		s.remember(copied.UnsafePointer(), &o)
	}
	return copied
}
