package golang

import (
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// CalledModule is a module of HCL as a generated package asks for it.
type CalledModule struct {
	Name string
	// At most one of ForEach and Count is set.
	ForEach, Count expr.Expr
	// Write returns the struct of inputs, as Declaration.Write does.
	Write   func(key, value expr.Expr) any
	Outputs reflect.Type
	// Load fills the host's module. The providers are by the module's names for them.
	Load func(host Host, arguments []expr.Argument, providers map[string]*program.Provider)
}

// Call makes the scope's module, which must be new, a call of HCL. It returns the outputs, or those of each instance.
func (s *Scope) Call(d CalledModule) expr.Expr {
	p, m := s.program, s.module
	var key, value *expr.Symbol
	switch {
	case d.ForEach != nil:
		m.ForEach = asKeySet(p.closed(d.ForEach, m.Pos))
		key = &expr.Symbol{Role: expr.EachKey, Of: m.ForEach, Pos: m.Pos}
		value = &expr.Symbol{Role: expr.EachValue, Of: m.ForEach, Pos: m.Pos}
	case d.Count != nil:
		m.Count = p.closed(d.Count, m.Pos)
		key = &expr.Symbol{Role: expr.CountIndex, Pos: m.Pos}
		value = key
	}
	var inputs any
	p.sealed(m.Pos, func() { inputs = d.Write(key, value) })
	of, at := govalue.Addressed(inputs)
	writer := bodyWriter{program: p, pos: m.Pos, address: addrs.ModuleTarget(m.Addr.Unkeyed())}
	before := len(p.problems)
	body := writer.declaration(of.Members(at), of)
	if m.ForEach != nil && !govalue.IsKeySet(m.ForEach) {
		m.ForEach = writer.hideElements(m.ForEach, value)
	}
	symbolCheck{p, m.Pos}.body(body, key, value)
	for i, argument := range body.Arguments {
		body.Arguments[i].Value = withoutUnset(argument.Value, of.ByName[argument.Name].Shape)
	}
	providers := p.passed(inputs, m)
	if len(p.problems) > before {
		// The loader would say the same again, in its own words.
		return unusable
	}
	d.Load(Host{s, m.Pos}, body.Arguments, providers)
	if len(p.problems) > before && p.problems[before:].HasErrors() || !p.hasOutputs(m, govalue.ShapeOf(d.Outputs)) {
		return unusable
	}
	return &expr.ModuleRef{Module: m.Addr}
}

// unusable stands for the outputs of a call whose mistake has been reported.
var unusable = &expr.Literal{Value: cty.DynamicVal}

// withoutUnset leaves out the optional members that are unset, where nothing but the variable's type converts the objects.
func withoutUnset(e expr.Expr, s *govalue.Shape) expr.Expr {
	object, isObject := e.(*expr.Object)
	_, isTuple := e.(*expr.Tuple)
	switch {
	case isObject && s.IsStruct():
		kept := &expr.Object{}
		for _, item := range object.Items {
			if !govalue.IsUnset(item.Value) {
				kept.Items = append(kept.Items, expr.Item{Key: item.Key, Value: withoutUnset(item.Value, s.Object().ByName[item.Key].Shape)})
			}
		}
		return kept
	case (isObject || isTuple) && s.Object() != nil:
		return expr.Rewrite(e, func(element expr.Expr) expr.Expr { return withoutUnset(element, s.Elem) })
	default:
		return e
	}
}

// passed finds the configurations in the fields of the inputs that have a provider tag.
func (p *Program) passed(inputs any, m *program.Module) map[string]*program.Provider {
	providers := map[string]*program.Provider{}
	for field, value := range reflect.ValueOf(inputs).Fields() {
		name := field.Tag.Get("provider")
		if name == "" {
			continue
		}
		handle, _ := reflect.TypeAssert[govalue.Provider](value)
		if provider := providerOf(handle); provider != nil && slices.Contains(p.config.Providers, provider) {
			providers[name] = provider
		} else {
			p.report(diag.Errorf(m.Pos, "the module needs the provider %s", name).On(string(m.Addr), "").
				Mend("Set %s to what infra.Alias or infra.Configure returned.", field.Name))
		}
	}
	return providers
}

// hasOutputs reports a local module that has lost an output since its package was generated.
func (p *Program) hasOutputs(m *program.Module, outputs *govalue.Shape) bool {
	for _, f := range outputs.Fields {
		if p.config.ByValue[addrs.Value{Module: m.Addr, Kind: addrs.Result, Name: f.Name}] == nil {
			p.report(diag.Errorf(m.Pos, "the module no longer has the output %q", f.Name).On(string(m.Addr), "").
				Mend("Generate %s again with corbel gen --module.", outputs.Typ.PkgPath()))
			return false
		}
	}
	return true
}

// Unplaced opens the scope's module to HCL on behalf of no line of Go.
func (s *Scope) Unplaced() Host {
	s.module.Pos = diag.Pos{}
	return Host{Scope: s}
}
