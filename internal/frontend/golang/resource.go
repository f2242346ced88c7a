package golang

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Declaration is a resource or a data source as a program asks for it.
type Declaration struct {
	Name string
	Type reflect.Type
	// At most one of ForEach and Count is set.
	ForEach, Count expr.Expr
	// Write returns a struct of Type, given each.key and each.value, or count.index twice.
	Write   func(key, value expr.Expr) any
	Options Options
}

func (s *Scope) addressOf(of *govalue.Shape, name string) addrs.Declaration {
	addr := addrs.Declaration{Module: s.module.Addr, Type: of.Mark.Tag.Get("corbel"), Name: name}
	if of.Typ.Implements(reflect.TypeFor[govalue.DataSource]()) {
		addr.Mode = addrs.Data
	} else if of.Typ.Implements(reflect.TypeFor[govalue.Ephemeral]()) {
		addr.Mode = addrs.Ephemeral
	}
	return addr
}

// Declare adds a resource, and makes what result points to stand for it.
func (s *Scope) Declare(d Declaration, result any) {
	p, pos := s.program, s.declare("a resource")
	of := p.usable(d.Type, pos)
	if of == nil {
		govalue.Fill(result, govalue.Invalid("this stands for a resource whose declaration failed", ""))
		return
	}
	r := &program.Resource{Addr: s.addressOf(of, d.Name), Pos: pos, Module: s.module, HoldsSensitive: of.HoldsSensitive}
	providerType := of.Mark.Type.Field(0).Type.Elem().Elem()
	r.Provider = p.choose(r, p.require(govalue.ShapeOf(providerType), pos), d.Options.Using)
	r.DependsOn = p.dependencies(d.Options.DependsOn, r.Addr.String())

	var key, value *expr.Symbol
	switch {
	case d.ForEach != nil:
		r.ForEach = asKeySet(p.bounded(d.ForEach))
		key = &expr.Symbol{Role: expr.EachKey, Of: r.ForEach, Pos: pos}
		value = &expr.Symbol{Role: expr.EachValue, Of: r.ForEach, Pos: pos}
	case d.Count != nil:
		r.Count = p.bounded(d.Count)
		key = &expr.Symbol{Role: expr.CountIndex, Pos: pos}
		value = key
	}
	var written any
	p.sealed(pos, func() { written = d.Write(key, value) })
	_, at := govalue.Addressed(written)
	writer := bodyWriter{program: p, pos: pos, address: &r.Addr}
	r.Body = writer.declaration(of.Members(at), of)
	if r.ForEach != nil && !govalue.IsKeySet(r.ForEach) {
		r.ForEach = writer.hideElements(r.ForEach, value)
	}
	self := p.lifecycle(r, of, d.Options)
	p.keyedTriggers(r, key, d.Options.KeyedTriggers)
	p.checkSymbols(r, key, value, self)

	s.add(r)
	p.written[r.Addr], p.shapes[r.Addr] = of.Clone(at, false).Elem().Interface(), of
	govalue.Fill(result, &expr.Ref{Resource: r.Addr})
	if key == nil {
		p.watch(of, result, pos, &r.Addr)
	}
}

func (s *Scope) add(r *program.Resource) {
	p := s.program
	p.checkName(r.Pos, "a resource", r.Addr.Name)
	if first := p.config.ByAddr[r.Addr]; first != nil {
		p.duplicate(r.Pos, r.Addr.String(), first.Pos)
	} else {
		p.config.ByAddr[r.Addr] = r
	}
	p.config.Resources = append(p.config.Resources, r)
	s.module.Resources = append(s.module.Resources, r)
}

func (p *Program) watch(of *govalue.Shape, result any, pos diag.Pos, addr *addrs.Declaration) {
	at := reflect.ValueOf(result).UnsafePointer()
	p.handles = append(p.handles, handle{of, at, *of.OriginAt(at), pos, addr})
}

// sealed runs a callback in which nothing may be declared.
func (p *Program) sealed(pos diag.Pos, callback func()) {
	outer := p.callback
	p.callback = pos
	callback()
	p.callback = outer
}

// KeySet is the map whose keys and values are both the strings of a list.
func KeySet(list expr.Expr) expr.Expr {
	loop := govalue.NewLoop(govalue.Call("toset", list))
	loop.Key, loop.ResultKey, loop.Result = nil, loop.Value, loop.Value
	return loop
}

// asKeySet undoes KeySet, since for_each takes the set itself.
func asKeySet(collection expr.Expr) expr.Expr {
	if loop, ok := collection.(*expr.For); ok && loop.If == nil && !loop.Group &&
		loop.ResultKey == expr.Expr(loop.Value) && loop.Result == expr.Expr(loop.Value) {
		if set, ok := loop.Over.(*expr.Call); ok && set.Name == "toset" {
			return set
		}
	}
	return collection
}

// Forward makes the struct that result points to a handle on a resource that is declared elsewhere.
func (s *Scope) Forward(name string, result any) {
	p, pos := s.program, govalue.Caller()
	of := p.usable(reflect.TypeOf(result).Elem(), pos)
	if of == nil {
		return
	}
	addr := s.addressOf(of, name)
	govalue.Fill(result, &expr.Ref{Resource: addr})
	p.watch(of, result, pos, &addr)
	p.later = append(p.later, func() {
		if r := p.config.ByAddr[addr]; r == nil {
			p.report(diag.Errorf(pos, "Forward names %s, which is never declared", addr).Mend("Add it in the same scope, with the same name."))
		} else if r.ForEach != nil || r.Count != nil {
			p.report(diag.Errorf(pos, "Forward names %s, which has instances", addr).Mend("Declare it first, and use what ForEach or Count returns."))
		}
	})
}

// RemoteState declares the data source that reads another stack, and returns its outputs.
func (s *Scope) RemoteState(name string, remote program.RemoteState) expr.Expr {
	p, pos := s.program, s.declare("a remote state")
	p.checkBackend(pos, remote.Backend)
	addr := addrs.Declaration{Module: s.module.Addr, Mode: addrs.Data, Type: "terraform_remote_state", Name: name}
	r := &program.Resource{Addr: addr, Pos: pos, Module: s.module, Remote: &remote}
	r.Provider = p.choose(r, p.require(govalue.ShapeOf(reflect.TypeFor[builtIn]()), pos), nil)
	s.add(r)
	return &expr.Attr{X: &expr.Ref{Resource: addr}, Name: "outputs"}
}

type (
	builtIn struct {
		isProvider `corbel:"v1" source:"terraform.io/builtin/terraform"`
	}
	isProvider struct{ govalue.ProviderMark }
)
