package eval

import (
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Module is one instance of a repeated module. Nil stands for all that is in no repeated module.
type Module struct {
	Call addrs.Call
	Addr addrs.Module
	// Outer is the instance of the nearest repeated module above.
	Outer *Module
	Instance

	// shared holds the Memo's values that differ between the module's instances.
	shared sync.Map
}

// Resolve gives a module the keys of the repeated modules that it has in common with m.
func (m *Module) Resolve(call addrs.Call) addrs.Module {
	for ; m != nil; m = m.Outer {
		if m.Call.Contains(call) {
			return m.Addr + addrs.Module(call[len(m.Call):])
		}
	}
	return call.Unkeyed()
}

// resolve notes when what is read differs between module instances.
func (ev *evaluation) resolve(call addrs.Call) addrs.Module {
	resolved := ev.module.Resolve(call)
	for m := ev.module; m != nil && !ev.readModule; m = m.Outer {
		ev.readModule = m.Call.Contains(call)
	}
	return resolved
}

func (ev *evaluation) resource(e *expr.Ref) addrs.Resource {
	return e.Resource.In(ev.resolve(e.Resource.Module))
}

func (ev *evaluation) named(e *expr.Named) (cty.Value, hcl.Diagnostics) {
	in := ev.resolve(e.Value.Module) + addrs.Module(e.Key.String())
	if value, ok := ev.values.Named(e.Value, in); ok {
		return value, nil
	}
	return cty.DynamicVal, hcl.Diagnostics{failure(diag.Errorf(diag.Pos{}, "there is no instance %s to read %q from", in, e.Value.Name))}
}

// element is the instance of the module that a symbol belongs to. It is unknown outside that module.
func (ev *evaluation) element(symbol *expr.Symbol) Instance {
	ev.readModule = true
	for m := ev.module; m != nil; m = m.Outer {
		if m.Call == symbol.Module {
			return m.Instance
		}
	}
	return Instance{}
}
