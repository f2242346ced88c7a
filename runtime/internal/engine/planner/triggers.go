package planner

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// verdict is how sure it is that what a trigger watches changes.
type verdict uint8

const (
	unchanged verdict = iota
	// undecided is an update that may turn out to change nothing.
	undecided
	willChange
	// hasChanged is a change that no step of this round makes, and that the state is about to forget.
	hasChanged
)

// changesOf returns the changes that this round has planned for a resource. They may have gaps.
func (p *planner) changesOf(n *program.Node) []*plan.Change {
	if p.earlier.nodes != nil && p.earlier.nodes[n.Index].settled {
		return nil
	}
	return p.nodes[n.Index].changes
}

// judgement is the surest verdict of a resource's triggers, and the changes that may fire one.
type judgement struct {
	verdict verdict
	causes  []plan.Cause
}

// judgeTriggers judges a resource's triggers: those with a key for each of its instances, and the rest for each instance of its module.
// What earlier rounds and runs have fired is in the objects' Owed.
func (p *planner) judgeTriggers(r *program.Resource) map[values.Place]judgement {
	if len(r.Lifecycle.ReplaceTriggeredBy) == 0 {
		return nil
	}
	judged := map[values.Place]judgement{}
	for _, trigger := range r.Lifecycle.ReplaceTriggeredBy {
		watched, recreated := p.watched(trigger), map[addrs.Instance]cty.Value{}
		watchers := p.watchers(r, trigger)
		for _, change := range p.changesOf(watched) {
			if change == nil {
				continue
			}
			addr := change.Addr.Instance
			for _, at := range watchers(addr) {
				if v, so := judgeChange(change, trigger.Path), judged[at]; v != unchanged {
					judged[at] = judgement{max(so.verdict, v), append(so.causes, plan.Cause{Addr: addr, Path: trigger.Path})}
				} else if change.Action == plan.Create {
					recreated[addr] = change.After
				}
			}
		}
		for _, o := range p.nodes[watched.Index].objects {
			if o.drift != nil && !p.unwanted(o) && p.drifted(o, recreated[o.addr.Instance], trigger.Path) {
				for _, at := range watchers(o.addr.Instance) {
					judged[at] = judgement{verdict: hasChanged}
				}
			}
		}
	}
	return judged
}

// watchers returns a function that tells whose judgements an instance of a trigger's resource bears on.
func (p *planner) watchers(r *program.Resource, trigger program.Trigger) func(addrs.Instance) []values.Place {
	if trigger.Key == nil {
		return func(addr addrs.Instance) []values.Place {
			if trigger.Target.Key != addrs.NoKey && trigger.Target.Key != addr.Key {
				return nil
			}
			return []values.Place{{Module: addr.Resource.Module}}
		}
	}
	byWatched := map[values.Place][]values.Place{}
	for _, o := range p.living(r) {
		own := values.PlaceOf(o.addr.Instance)
		key, known, problems := p.Evaluator.Scope(p.Unknowns).Instance(eval.Instance{Key: own.Key}).KeyOr(trigger.Key, addrs.NoKey)
		if watched := (values.Place{Module: own.Module, Key: key}); p.ReportAt(o.addr, problems...) && known {
			byWatched[watched] = append(byWatched[watched], own)
		}
	}
	return func(addr addrs.Instance) []values.Place { return byWatched[values.PlaceOf(addr)] }
}

// judgedAt lists the judgements that bear on an object.
func judgedAt(o *storedObject) []values.Place {
	return slices.Compact([]values.Place{{Module: o.addr.Instance.Resource.Module}, values.PlaceOf(o.addr.Instance)})
}

func (p *planner) watched(trigger program.Trigger) *program.Node {
	return p.Config.ByAddr[trigger.Target.Resource.Declaration()].Node
}

// verdictOn returns the verdict of the triggers of a declared object, once they are judged.
func (p *planner) verdictOn(o *storedObject) (surest verdict) {
	for _, at := range judgedAt(o) {
		surest = max(surest, p.nodes[o.resource.Node.Index].triggers[at].verdict)
	}
	return surest
}

func judgeChange(change *plan.Change, path cty.Path) verdict {
	if change.Action != plan.Update && !change.Action.Replaces() {
		return unchanged
	}
	switch before, after := part(change.Before, path), part(change.After, path); {
	case change.Action.Replaces() && (len(path) == 0 || !objchange.Equal(before, after)), surelyDiffers(before, after):
		return willChange
	case after.IsWhollyKnown():
		return unchanged
	default:
		return undecided
	}
}

// drifted reports whether a refresh has found a change that counts: an update that an earlier run
// made but did not see the end of, or the end of an object that will be made again as successor, if that is planned.
func (p *planner) drifted(o *storedObject, successor cty.Value, path cty.Path) bool {
	before := part(o.drift.Before, path)
	switch {
	case o.missing == nil:
		return slices.Contains(p.plan.State.Interrupted, state.Operation{Action: state.Update, Addr: o.addr}) &&
			!objchange.Equal(before, part(o.drift.After, path))
	case len(path) == 0:
		return true
	case !successor.IsNull():
		return !objchange.Equal(before, part(successor, path))
	default:
		step, _ := path[0].(cty.GetAttrStep)
		attribute := o.drift.Schema.Block.Attributes[step.Name]
		return attribute != nil && attribute.Computed
	}
}

func part(marked cty.Value, path cty.Path) cty.Value {
	bare, _ := objchange.Unmark(marked)
	value, _ := objchange.At(bare, path)
	return value
}

// surelyDiffers reports whether a planned value differs from a known one whatever its unknown parts turn out to be.
func surelyDiffers(before, after cty.Value) bool {
	switch {
	case after.IsWhollyKnown():
		return !objchange.Equal(before, after)
	case !after.IsKnown() || after.Type().IsSetType():
		return false
	case before.IsNull() || !before.CanIterateElements() || before.LengthInt() != after.LengthInt():
		return true
	}
	for old, planned := before.ElementIterator(), after.ElementIterator(); old.Next() && planned.Next(); {
		oldKey, oldValue := old.Element()
		key, value := planned.Element()
		if !oldKey.RawEquals(key) || surelyDiffers(oldValue, value) {
			return true
		}
	}
	return false
}

// living lists the current objects of a resource that exist and are still wanted.
func (p *planner) living(r *program.Resource) []*storedObject {
	return slices.DeleteFunc(slices.Clone(p.nodes[r.Node.Index].objects), func(o *storedObject) bool { return o.stored == nil || p.unwanted(o) })
}

// triggerUndecided reports whether only this round's apply can tell if a resource's objects are to be replaced.
func (p *planner) triggerUndecided(r *program.Resource) bool {
	return len(p.nodes[r.Node.Index].triggers) > 0 && slices.ContainsFunc(p.living(r), func(o *storedObject) bool {
		return p.verdictOn(o) == undecided && p.covers(o.addr.Instance) && !o.stored.Tainted && owed(o) == "" && !p.replace[o.addr.Instance]
	})
}
