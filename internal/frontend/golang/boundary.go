package golang

import (
	"reflect"
	"unsafe"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// The values that this file declares are those of HCL. The references to them have
// no Definition, so that neither folding nor the search for secrets looks through.

// boundary returns the shape of a module's inputs or outputs, or else reports why it is none.
func (s *Scope) boundary(v any, what string, pos diag.Pos) *govalue.Shape {
	switch of := govalue.ShapeOf(reflect.TypeOf(v)); {
	case s.module.Parent == nil:
		s.program.report(diag.Errorf(pos, "the root scope has no %s of a module", what).Mend("Pass the scope that s.Module returns."))
	case of.Kind != govalue.StructKind || of.Problem != "":
		s.program.report(diag.Errorf(pos, "a %s cannot hold the %s of a module", of.Typ, what).Mend("Use a struct that embeds infra.Object. %s", of.Problem))
	default:
		return of
	}
	return nil
}

// opaque declares a value of the scope's module, and returns the reference to it.
func (s *Scope) opaque(kind addrs.ValueKind, name string, v program.Value) expr.Expr {
	c := s.program.config
	v.Addr, v.Module = addrs.Value{Module: s.module.Addr, Kind: kind, Name: name}, s.module
	s.program.checkName(v.Pos, "a value", name)
	if first := c.ByValue[v.Addr]; first != nil {
		s.program.duplicate(v.Pos, v.Addr.String(), first.Pos)
	} else {
		c.Declare(&v)
	}
	return &expr.Named{Value: v.Addr}
}

// OpaqueLocal declares a local.
func (s *Scope) OpaqueLocal(name string, e expr.Expr) expr.Expr {
	pos := s.declare("a local")
	return s.opaque(addrs.Local, name, program.Value{Pos: pos, Expr: s.program.closed(e, pos)})
}

// Inputs declares a variable for each field of given, and fills the struct that result points to with the references.
func (s *Scope) Inputs(given, defaults, result any) {
	p, pos := s.program, s.declare("an input")
	of := s.boundary(given, "inputs", pos)
	if of == nil {
		return
	}
	target := reflect.ValueOf(result)
	target.Elem().Set(reflect.ValueOf(given)) // for the fields that are no Values
	_, givenAt := govalue.Addressed(given)
	_, defaultsAt := govalue.Addressed(defaults)
	arguments, fallbacks := of.Members(givenAt).Items, of.Members(defaultsAt).Items
	for i := range of.Fields {
		f := &of.Fields[i]
		input := program.Value{Pos: pos, Variable: p.input(of, f, fallbacks[i].Value, pos)}
		if argument := arguments[i].Value; !govalue.IsUnset(argument) {
			input.Expr = s.inParent(p.closed(argument, pos))
			if f.Secret {
				input.Expr = new(hider).hide(input.Expr, nil)
			}
		} else if input.Variable.Default == nil {
			p.report(diag.Errorf(s.module.Pos, "the required input %s is not set", f.GoName).On(string(s.module.Addr), "").Mend("Set it in %s.", of.Typ))
		}
		ref, at := s.opaque(addrs.Input, f.Name, input), unsafe.Add(target.UnsafePointer(), f.Offset)
		if f.Shape.IsStruct() {
			govalue.Filler{}.Present(f.Shape, at, ref)
		} else {
			govalue.Filler{}.Value(f.Shape, at, ref)
		}
	}
	*of.OriginAt(target.UnsafePointer()) = nil
}

func (p *Program) input(of *govalue.Shape, f *govalue.Field, fallback expr.Expr, pos diag.Pos) *program.Variable {
	tags := of.TagsOf(f)
	v := &program.Variable{Name: f.Name, Pos: pos, Sensitive: f.Secret, NotNull: tags.Has("notnull"), Ephemeral: tags.Has("ephemeral")}
	p.constrain(v, f.Shape.Constraint(tags))
	if !govalue.IsUnset(fallback) {
		v.Default = p.constant(fallback, v)
	} else if tags.Has("optional") {
		v.Default = expr.Null
	}
	if v.Sensitive && v.Default != nil {
		v.Default = new(hider).hide(v.Default, nil)
	}
	return v
}

// inParent respells an argument for where it is evaluated. There the module's key and element are each and count.
func (s *Scope) inParent(argument expr.Expr) expr.Expr {
	if !s.module.Repeats() {
		return argument
	}
	return govalue.Substitute(argument, func(symbol *expr.Symbol) expr.Expr {
		if symbol.Module != s.module.Addr {
			return symbol
		}
		return &expr.Symbol{Role: symbol.Role, Of: symbol.Of, Pos: symbol.Pos}
	})
}

// Outputs declares an output for each field of a struct, and returns the object of the references.
func (s *Scope) Outputs(outputs any) expr.Expr {
	pos := s.declare("an output")
	of := s.boundary(outputs, "outputs", pos)
	if of == nil || s.module.Repeats() { // Repeat declares those of what the module's function returns.
		return govalue.Of(outputs)
	}
	_, at := govalue.Addressed(outputs)
	object := of.Members(at)
	for i, item := range object.Items {
		object.Items[i].Value = s.opaque(addrs.Result, item.Key, program.Value{Pos: pos, Expr: s.program.closed(item.Value, pos)})
	}
	return object
}

// validateInput adds a rule to an input that Inputs has declared, and reports whether variable is one.
func (p *Program) validateInput(variable expr.Expr, rule program.Condition) bool {
	named, ok := variable.(*expr.Named)
	if !ok {
		return false
	}
	input := p.config.ByValue[named.Value]
	if input == nil || input.Variable == nil || input.Variable.Pos.IsHCL() {
		return false
	}
	usesOwn := false
	expr.Walk(rule.Holds, func(e expr.Expr) bool {
		other, ok := e.(*expr.Named)
		usesOwn = usesOwn || ok && other.Value == named.Value
		return !usesOwn
	})
	if !usesOwn {
		p.report(diag.Errorf(rule.Pos, "a validation must refer to its variable").On(named.Value.String(), "").Mend("For any other rule, use infra.Assert."))
	}
	rule.Holds, rule.Message = p.closed(rule.Holds, rule.Pos), p.closed(rule.Message, rule.Pos)
	input.Variable.Validations = append(input.Variable.Validations, rule)
	return true
}

// FillFromList makes the pointer that target points to stand for the blocks of a list.
func FillFromList(target any, list expr.Expr) {
	pointer := reflect.ValueOf(target)
	if s := govalue.ShapeOf(pointer.Type().Elem()); s.Kind == govalue.PointerKind {
		govalue.Filler{}.AbsentOr(s, pointer.UnsafePointer(), list)
	} else {
		govalue.Fill(target, list)
	}
}
