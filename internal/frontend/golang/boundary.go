package golang

import (
	"reflect"
	"unsafe"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// The values that this file declares are those of HCL. The references to them have
// no Definition, so that neither folding nor the search for secrets looks through.

// boundary returns the shape of a module's inputs or outputs, or else reports why it is none.
func (s *Scope) boundary(v any, what string, pos diag.Pos) *shape {
	switch of := shapeOf(reflect.TypeOf(v)); {
	case s.module.Parent == nil:
		s.program.report(diag.Errorf(pos, "the root scope has no %s of a module", what).Mend("Pass the scope that s.Module returns."))
	case of.kind != structKind || of.problem != "":
		s.program.report(diag.Errorf(pos, "a %s cannot hold the %s of a module", of.typ, what).Mend("Use a struct that embeds infra.Object. %s", of.problem))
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
	_, givenAt := addressed(given)
	_, defaultsAt := addressed(defaults)
	arguments, fallbacks := of.members(givenAt).Items, of.members(defaultsAt).Items
	for i := range of.fields {
		f := &of.fields[i]
		input := program.Value{Pos: pos, Variable: p.input(of, f, fallbacks[i].Value, pos)}
		if argument := arguments[i].Value; !isUnset(argument) {
			input.Expr = s.inParent(p.closed(argument, pos))
			if f.secret {
				input.Expr = new(hider).hide(input.Expr, nil)
			}
		} else if input.Variable.Default == nil {
			p.report(diag.Errorf(s.module.Pos, "the required input %s is not set", f.goName).On(string(s.module.Addr), "").Mend("Set it in %s.", of.typ))
		}
		ref, at := s.opaque(addrs.Input, f.name, input), unsafe.Add(target.UnsafePointer(), f.offset)
		if f.shape.isStruct() {
			filler{}.present(f.shape, at, ref)
		} else {
			filler{}.value(f.shape, at, ref)
		}
	}
	*of.originAt(target.UnsafePointer()) = nil
}

func (p *Program) input(of *shape, f *field, fallback expr.Expr, pos diag.Pos) *program.Variable {
	tags := of.tagsOf(f)
	v := &program.Variable{Name: f.name, Pos: pos, Sensitive: f.secret, NotNull: tags.has("notnull"), Ephemeral: tags.has("ephemeral")}
	p.constrain(v, f.shape.constraint(tags))
	if !isUnset(fallback) {
		v.Default = p.constant(fallback, v)
	} else if tags.has("optional") {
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
	return substitute(argument, func(symbol *expr.Symbol) expr.Expr {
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
		return Of(outputs)
	}
	_, at := addressed(outputs)
	object := of.members(at)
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
	if s := shapeOf(pointer.Type().Elem()); s.kind == pointerKind {
		filler{}.absentOr(s, pointer.UnsafePointer(), list)
	} else {
		Fill(target, list)
	}
}
