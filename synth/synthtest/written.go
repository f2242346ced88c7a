package synthtest

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/values"
)

// writtenValues is a table as a test's expressions see it.
type writtenValues struct {
	*values.Table
	config *program.Config
}

// The expressions that tests hold are in no module instance. They come from
// a struct as it was written, or from a copy whose addresses have been given keys.

func (w *writtenValues) Resource(addr addrs.Resource) cty.Value {
	if r := w.config.ByAddr[addr.Declaration()]; r == nil || !r.Module.Fits(addr.Module) {
		return cty.DynamicVal
	}
	return w.Table.Resource(addr)
}

func (w *writtenValues) Instance(addr addrs.Instance) (cty.Value, bool) {
	if w.config.ByAddr[addr.Declaration()] == nil {
		return cty.NilVal, false
	}
	return w.Table.Instance(addr)
}

func (w *writtenValues) Named(addr addrs.Value, in addrs.Module) (cty.Value, bool) {
	addr.Module = in.Call()
	if v := w.config.ByValue[addr]; v == nil || !v.Module.Fits(in) {
		return cty.DynamicVal, true
	}
	return w.Table.Named(addr, in)
}

func (w *writtenValues) Module(all addrs.Module) cty.Value {
	if m := w.config.ByCall[all.Call()]; m == nil || !m.Parent.Fits(all.Parent()) {
		return cty.DynamicVal
	}
	return w.Table.Module(all)
}

func (w *writtenValues) Variable(name string) cty.Value {
	if value := w.Table.Variable(name); value.Type() != cty.NilType {
		return value
	}
	return cty.DynamicVal
}

// Memo is nil, since the table's holds for the program's own scopes only.
func (*writtenValues) Memo() *eval.Memo { return nil }
