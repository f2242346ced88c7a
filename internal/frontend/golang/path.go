package golang

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// stepsOf splits a field of a handle into where it starts and its steps. It has no steps into optional blocks.
func stepsOf(e expr.Expr) (start expr.Expr, steps cty.Path) {
	switch e := e.(type) {
	case *expr.Attr:
		start, steps = stepsOf(e.X)
		return start, steps.GetAttr(e.Name)
	case *expr.Splat:
		start, steps = stepsOf(e.X)
		for _, name := range e.Names {
			steps = steps.GetAttr(name)
		}
		return start, steps
	case *expr.Index:
		if key, ok := e.Key.(*expr.Literal); ok {
			start, steps = stepsOf(e.X)
			return start, steps.Index(key.Value)
		}
	case *expr.Call:
		if e.Name == "one" || e.Name == "flatten" {
			return stepsOf(e.Args[0])
		}
	}
	return e, nil
}

// pathIn completes the steps within a struct of shape s. It fails for those that lead into a set, or into every element.
func pathIn(s *govalue.Shape, steps cty.Path) (path cty.Path, ok bool) {
	for i := 0; i < len(steps); i++ {
		step, isAttr := steps[i].(cty.GetAttrStep)
		path = append(path, steps[i])
		switch {
		case s.Kind == govalue.AnyKind:
		case !isAttr && !s.IsStruct():
			s = s.Elem
		case !isAttr || !s.IsStruct() || s.Object().ByName[step.Name] == nil:
			return nil, false
		default:
			f := s.Object().ByName[step.Name]
			s = f.Shape
			if f.AsList && i+1 < len(steps) {
				if _, indexed := steps[i+1].(cty.IndexStep); indexed {
					i++
				}
			}
			if last := i+1 == len(steps); f.Traits.Set && !last {
				return nil, false
			} else if f.AsList && !last {
				path = path.IndexInt(0)
			}
		}
	}
	return path, true
}

func (p *Program) ignore(r *program.Resource, of *govalue.Shape, self *expr.Symbol, e expr.Expr, pos diag.Pos) {
	start, steps := stepsOf(e)
	path, ok := pathIn(of, steps)
	if !ok || start != expr.Expr(self) || len(path) == 0 {
		p.report(diag.Errorf(pos, "IgnoreChanges is given something other than a field of the resource").On(r.Addr.String(), "").
			Mend("Return fields of the callback's parameter, with Get or At for one element. A set can only be ignored as a whole."))
	} else if name := path[0].(cty.GetAttrStep).Name; of.ByName[name].ComputedOnly {
		p.report(diag.Warnf(pos, "ignoring changes has no effect, since only the provider sets this").On(r.Addr.String(), name).
			Mend("Remove it from IgnoreChanges."))
	} else if !slices.ContainsFunc(r.Lifecycle.IgnoreChanges, path.Equals) {
		r.Lifecycle.IgnoreChanges = append(r.Lifecycle.IgnoreChanges, path)
	}
}

// instanceOf splits a field of a handle into the resource or the instance, and the steps within it.
func (p *Program) instanceOf(e expr.Expr) (target addrs.Target, steps cty.Path, ok bool) {
	start, steps := stepsOf(e)
	ref, ok := start.(*expr.Ref)
	if !ok || p.config.ByAddr[ref.Resource] == nil {
		return addrs.Target{}, nil, false
	}
	target.Resource = ref.Resource.Unkeyed()
	if r := p.config.ByAddr[ref.Resource]; len(steps) > 0 && (r.ForEach != nil || r.Count != nil) {
		index, isIndex := steps[0].(cty.IndexStep)
		if !isIndex {
			return addrs.Target{}, nil, false
		}
		target.Key, ok = addrs.KeyOf(index.Key)
		steps = steps[1:]
	}
	return target, steps, ok && target.Resource.Mode == addrs.Managed
}

func (p *Program) trigger(r *program.Resource, e expr.Expr, pos diag.Pos) {
	target, steps, ok := p.instanceOf(e)
	p.addTrigger(r, program.Trigger{Target: target, Path: steps}, ok, pos)
}

// addTrigger completes the path of a trigger, whose target is a managed resource if ok.
func (p *Program) addTrigger(r *program.Resource, trigger program.Trigger, ok bool, pos diag.Pos) {
	target := trigger.Target
	if ok {
		trigger.Path, ok = pathIn(p.shapes[target.Resource.Declaration()], trigger.Path)
	}
	const viaData = "Put the value in the Input of a terraform.Data in this module, and name that."
	switch {
	case !ok:
		p.report(diag.Errorf(pos, "ReplaceTriggeredBy is given something other than a managed resource or one of its fields").
			On(r.Addr.String(), "").Mend(viaData))
	case target.Resource.Module.Call() != r.Addr.Module:
		p.report(diag.Errorf(pos, "ReplaceTriggeredBy names %s, but HCL allows only resources of the same module", target).
			On(r.Addr.String(), "").Mend(viaData))
	default:
		r.Lifecycle.ReplaceTriggeredBy = append(r.Lifecycle.ReplaceTriggeredBy, trigger)
	}
}
