package why

import (
	"maps"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// links explains a subject, once.
func (r *round) links(s *subject) []*plan.Link {
	if !s.explained {
		// What is read on the way is no part of the expression that led here.
		reach := r.reach
		s.explained = true
		s.links, r.reach = r.explain(s), reach
	}
	return s.links
}

func (r *round) explain(s *subject) []*plan.Link {
	var whole *plan.Link
	switch {
	case s.Action == plan.Delete || s.Action == plan.Forget:
		whole = r.existence(s, plan.Dropped)
	case s.isData():
		return r.explainRead(s)
	case s.Action == plan.NoOp:
		return nil
	case s.gone():
		whole = s.link(plan.Gone, "")
		if r.number > 1 {
			// It is not gone, if its provider now looks elsewhere.
			r.resettle(s, whole)
		}
	case s.Action == plan.Create:
		whole = r.existence(s, plan.Added)
	case s.Reason == plan.ReplaceBecauseTainted:
		whole = s.link(plan.Tainted, "")
	case s.Reason == plan.ReplaceByRequest:
		whole = s.link(plan.Requested, "")
	case s.Reason == plan.ReplaceByTriggers:
		whole = r.trigger(s)
	}
	links := r.explainAttributes(s, whole != nil)
	if whole != nil {
		whole.Decides, links = true, slices.Insert(links, 0, whole)
	}
	return links
}

// explainAttributes leaves out what the provider computes, unless nothing else accounts for the action.
func (r *round) explainAttributes(s *subject, accounted bool) []*plan.Link {
	var links, computed []*plan.Link
	for _, name := range s.Attributes() {
		link := r.attribute(s, name)
		link.Decides = s.Action == plan.Update || s.Forces(name)
		if link.Ground == plan.Computed {
			computed = append(computed, link)
		} else {
			links, accounted = append(links, link), accounted || link.Decides
		}
	}
	for _, link := range computed {
		if !accounted && link.Decides {
			r.resettle(s, link)
			links = append(links, link)
		}
	}
	return links
}

func (r *round) attribute(s *subject, name string) *plan.Link {
	v, argument := s.values(), r.arguments(s.resource)[name]
	stored, found, planned := member(v.stored, name), member(v.found, name), member(v.planned, name)
	if s.drift != nil && plan.Differs(stored, found) && !plan.Differs(stored, planned) {
		return s.link(plan.Drifted, name)
	}
	link := s.link(plan.Edited, name)
	link.Pos = r.spell(s.resource.Pos)
	switch described := s.Schema.Block.Attributes[name]; {
	case argument == nil && described != nil && described.Computed:
		link.Ground, link.Pos = plan.Computed, ""
	case !s.Forces(name) && objchange.Equal(found, planned):
		link.Ground = plan.Remarked
	case argument != nil:
		link.Pos = r.spell(argument.pos)
		lead(link, plan.Follows, r.traceAll(argument.parts, placeOf(s)))
	}
	return link
}

// lead gives a link what tracing has found. It takes on the ground only if there is a source.
func lead(link *plan.Link, ground plan.Ground, f finding) {
	if link.Names, link.MoreNames = f.names, f.more; f.source != nil {
		link.Ground = ground
		link.Follow(f.source)
	}
}

// resettle leads a link on to what changes the settings of the subject's provider, if anything does.
func (r *round) resettle(s *subject, link *plan.Link) {
	provider := s.resource.Provider
	if f := r.traceAll(partsOf(provider.Body), place{in: provider.Addr.Module}); f.source != nil {
		lead(link, plan.Resettled, f)
	}
}

// existence explains an instance that comes or goes: by the keys of its resource or of a module around it, or else by the program.
func (r *round) existence(s *subject, otherwise plan.Ground) *plan.Link {
	link, addr := s.link(otherwise, ""), s.Addr.Instance
	if s.resource == nil {
		return link
	}
	var f finding
	module := s.resource.Module
	for _, step := range slices.Backward(addr.Resource.Module.Steps()) {
		if module.Repeats() && f.source == nil {
			f = r.traceKey(module.Repetition, step.Key(), step.Instance.Parent())
		}
		module = module.Parent
	}
	if f.source == nil && s.Reason != plan.DeleteBecauseNoModule {
		f = r.traceKey(s.resource.Repetition, addr.Key, addr.Resource.Module)
	}
	link.Pos = r.spell(s.resource.Pos)
	lead(link, plan.Keyed, f)
	return link
}

// explainRead gives the arguments of a data source that differ from those of its last read, and what makes it wait.
func (r *round) explainRead(s *subject) (links []*plan.Link) {
	v := s.values()
	if s.Action == plan.NoOp && v.stored.IsNull() {
		link := r.existence(s, plan.Added)
		link.Decides = true
		return []*plan.Link{link}
	}
	for _, name := range slices.Sorted(maps.Keys(r.arguments(s.resource))) {
		planned := member(v.planned, name)
		decides := s.Action == plan.NoOp || s.Reason == plan.ReadBecauseConfigUnknown && !planned.IsWhollyKnown()
		if (decides || !v.stored.IsNull()) && plan.Differs(member(v.stored, name), planned) {
			link := r.attribute(s, name)
			link.Decides, links = decides, append(links, link)
		}
	}
	if s.Reason == plan.ReadBecauseDependencyPending {
		if awaited := r.awaited(s); awaited != nil {
			link := s.link(plan.Waits, "")
			link.Decides, links = true, slices.Insert(links, 0, link)
			link.Follow(awaited)
		}
	}
	return links
}

// awaited returns the main link of a dependency that changes, of a managed one if there is a choice.
func (r *round) awaited(s *subject) (link *plan.Link) {
	for _, needed := range r.needs[s.resource.Node.Index] {
		if main := r.mainLink(r.firstActing[needed]); main != nil {
			if link = main; needed.Addr.Mode == addrs.Managed {
				break
			}
		}
	}
	return link
}
