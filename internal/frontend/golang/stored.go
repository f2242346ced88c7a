package golang

import (
	"cmp"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/flow"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// checkEphemerals refuses ephemeral values wherever they would be stored, and notes which of Go's named values hold one.
func (p *Program) checkEphemerals() {
	if !p.config.HasEphemerals() {
		return
	}
	t := newTracer(p)
	refuse := func(found *trail, pos diag.Pos, address, attribute, place string) {
		if found != nil {
			p.report(program.EphemeralUse{Pos: pos, Route: found.steps()}.Refusal(place).On(address, attribute))
		}
	}
	instances := func(r program.Repetition, pos diag.Pos, address string, reader addrs.Call) {
		over, attribute := r.Over()
		refuse(t.find(over, nil, reader), pos, address, attribute, "what decides the instances")
	}
	for _, m := range p.config.Modules[1:] {
		instances(m.Repetition, m.Pos, string(m.Addr), m.Parent.Addr)
	}
	for _, r := range p.config.Resources {
		instances(r.Repetition, r.Pos, r.Addr.String(), r.Module.Addr)
		if r.IsEphemeral() {
			continue
		}
		t.inBody(r.Body, p.shapes[r.Addr], "", r.Module.Addr, func(found *trail, pos diag.Pos, path string) {
			switch pos = cmp.Or(pos, r.Pos); {
			case r.Addr.Mode == addrs.Data:
				refuse(found, pos, r.Addr.String(), path, "a data source, which is stored")
			case r.Body.Loaded:
				r.EphemeralUses = append(r.EphemeralUses, program.EphemeralUse{Attribute: path, Pos: pos, Route: found.steps()})
			default:
				refuse(found, pos, r.Addr.String(), path, program.NotWriteOnly)
			}
		})
	}
	for _, v := range p.config.Values {
		if isGate(v) && !v.IsEphemeral() {
			refuse(t.find(v.Expr, nil, evaluatedIn(v)), v.Pos, v.Addr.String(), "", "a module's variable or output that does not have ephemeral = true")
		} else if !isGate(v) && !v.Pos.IsHCL() {
			v.Ephemeral = t.inValue(v, nil, v.Module.Addr) != nil
		}
	}
	for _, output := range p.config.Outputs {
		refuse(t.find(output.Value, nil, addrs.Root), output.Pos, "output."+output.Name, "", "an output, which is stored")
	}
	for _, i := range p.config.Imports {
		for _, e := range append([]expr.Expr{i.Naming(), i.ForEach}, i.Keys...) {
			refuse(t.find(e, nil, addrs.Root), i.Pos, i.To.String(), "", "an import, which is stored")
		}
	}
}

// inBody reports the ephemeral values in a body, but for those in fields that are write-only. Loaded HCL has no shape.
func (t *tracer) inBody(body expr.Body, of *govalue.Shape, prefix string, reader addrs.Call, report func(*trail, diag.Pos, string)) {
	fieldOf := func(name string) *govalue.Field {
		if of == nil {
			return nil
		}
		return of.ByName[name]
	}
	for _, argument := range body.Arguments {
		if found := t.inStored(argument.Value, fieldOf(argument.Name), nil, reader); found != nil {
			report(found, argument.Pos, prefix+argument.Name)
		}
	}
	for _, block := range body.Blocks {
		var found *trail
		if loop := block.Dynamic; loop != nil {
			t.over[loop.Value], found = loop.Over, t.find(loop.Over, flow.JustOutline, reader)
		}
		if found = cmp.Or(found, t.find(block.Label, nil, reader)); found != nil {
			report(found, block.Pos, prefix+block.Name)
			continue
		}
		var inner *govalue.Shape
		if f := fieldOf(block.Name); f != nil {
			inner = f.Shape.Object()
		}
		t.inBody(block.Body, inner, prefix+block.Name+".", reader, report)
	}
}

// inStored searches the part of e that fills a field, which may be nil, without what is write-only in it.
func (t *tracer) inStored(e expr.Expr, f *govalue.Field, p flow.Part, reader addrs.Call) *trail {
	if f != nil && f.WriteOnly {
		return nil
	}
	if f == nil || !f.Shape.HoldsSensitive {
		return t.find(e, p, reader)
	}
	found, of := t.find(e, append(slices.Clip(p), flow.Outline), reader), f.Shape
	for ; of.Kind != govalue.StructKind; of = of.Elem {
		if of.Kind != govalue.PointerKind {
			p = append(slices.Clip(p), flow.AnyElement)
		}
	}
	for i := 0; i < len(of.Fields) && found == nil; i++ {
		found = t.inStored(e, &of.Fields[i], append(slices.Clip(p), of.Fields[i].Name), reader)
	}
	return found
}
