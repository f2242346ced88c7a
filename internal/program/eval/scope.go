// Package eval evaluates expression trees and bodies as Terraform evaluates their HCL spelling.
//
// Values carry the marks of package marks. Diagnostics hold no secret.
// They have the position of the failing expression where it has one, and no
// address: callers complete them with diag.List.At.
package eval

import (
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// Values supplies what expressions refer to, marked where it is sensitive.
type Values interface {
	// Resource is an object, or for ForEach an object of instances by key, or
	// for Count a tuple of them. It is cty.DynamicVal while not known.
	Resource(addrs.Resource) cty.Value
	// Instance is one element of Resource, without the cost of the rest.
	// After false, the evaluator asks for the whole resource.
	Instance(addrs.Instance) (cty.Value, bool)
	Variable(name string) cty.Value
	// Named is a value in one instance of its module. After false there is no such instance.
	Named(addr addrs.Value, in addrs.Module) (cty.Value, bool)
	// Module is what an expr.ModuleRef stands for. The last step of the address has no key.
	Module(all addrs.Module) cty.Value
	// Memo may be nil.
	Memo() *Memo
}

// Unknowns is the Values in which nothing is known.
type Unknowns struct {
	// Remembered may be nil.
	Remembered *Memo
}

// Resource is unknown.
func (Unknowns) Resource(addrs.Resource) cty.Value { return cty.DynamicVal }

// Instance is unknown.
func (Unknowns) Instance(addrs.Instance) (cty.Value, bool) { return cty.DynamicVal, true }

// Variable is unknown.
func (Unknowns) Variable(string) cty.Value { return cty.DynamicVal }

// Named is unknown.
func (Unknowns) Named(addrs.Value, addrs.Module) (cty.Value, bool) { return cty.DynamicVal, true }

// Module is unknown.
func (Unknowns) Module(addrs.Module) cty.Value { return cty.DynamicVal }

// Memo implements Values.
func (u Unknowns) Memo() *Memo { return u.Remembered }

// Evaluator holds what a whole run shares. It is safe for concurrent use.
type Evaluator struct {
	run       funcs.Run
	providers Providers
	inApply   bool
}

// New returns an evaluator whose file functions resolve relative paths against dir.
// Impure functions and plantimestamp are unknown to it.
func New(dir string) *Evaluator { return &Evaluator{run: funcs.Run{Dir: dir}} }

// Planning returns the evaluator for a round of planning, in which impure functions are unknown.
// The time of a command's first round stays that of plantimestamp.
func (e *Evaluator) Planning(created time.Time) *Evaluator {
	next := *e
	if next.run.Applying = false; next.run.Planned.IsZero() {
		next.run.Planned = created
	}
	return &next
}

// Applying returns the evaluator in which impure functions have results.
func (e *Evaluator) Applying() *Evaluator {
	next := *e
	next.run.Applying = true
	return &next
}

// InApply returns the evaluator that has this value of terraform.applying. An apply may start by reading as a plan does.
func (e *Evaluator) InApply(applying bool) *Evaluator {
	next := *e
	next.inApply = applying
	return &next
}

// Configuring is Applying for a provider's settings. There timestamp is the time of the plan,
// so that a default tag made from it is applied as it was planned.
func (e *Evaluator) Configuring() *Evaluator {
	next := e.Applying()
	next.run.Now = e.run.Planned
	return next
}

// Scope is a place to evaluate in. It is safe for concurrent use.
//
// The scopes that In, Instance and Self derive from one Scope remember the parts
// of expressions that are the same for all instances. So take a new one from
// the Evaluator whenever a value that the expressions refer to may have changed.
type Scope struct {
	evaluator *Evaluator
	values    Values
	module    *Module
	// own remembers for the scopes derived from one, and memo for all that have the same values.
	own      caches
	memo     *Memo
	instance Instance
	self     cty.Value
}

// Scope returns a scope outside any instance. There each.key, each.value,
// count.index and self are unknown, which serves to validate a declaration.
func (e *Evaluator) Scope(values Values) Scope {
	return Scope{evaluator: e, values: values, own: caches{everywhere: &sync.Map{}}, memo: values.Memo()}
}

// In returns the scope of one instance of a repeated module. Nil is outside all of them.
func (s Scope) In(m *Module) Scope {
	if s.module = m; m != nil {
		s.own.inModule = &sync.Map{}
	}
	return s
}

// Instance returns the scope of one instance.
func (s Scope) Instance(instance Instance) Scope {
	s.instance = instance
	return s
}

// Self returns the scope in which postconditions see the object.
func (s Scope) Self(object cty.Value) Scope {
	s.self = object
	return s
}

// Value evaluates an expression. After an error the result is unknown.
func (s Scope) Value(e expr.Expr) (cty.Value, diag.List) {
	return (&evaluation{Scope: s}).checked(e, nil)
}
