package why

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// watch is what a trigger of the program watches, in one place.
type watch struct {
	trigger *program.Trigger
	target  addrs.Instance
}

// firing is a change that fires a trigger, or that is not sure to because its result is unknown.
type firing struct {
	link *plan.Link
	sure bool
}

// trigger explains a replacement by the first of the subject's triggers that is sure to fire, or else by one that may.
func (r *round) trigger(s *subject) *plan.Link {
	var best firing
	triggers := s.resource.Lifecycle.ReplaceTriggeredBy
	for i, t := range triggers {
		w := watch{&triggers[i], t.Target.Resource.Declaration().In(s.Addr.Instance.Resource.Module).Instance(t.Target.Key)}
		if t.Key != nil {
			w.target.Key = r.keyOf(t.Key, placeOf(s))
		}
		if _, ok := r.firings[w]; !ok {
			r.firings[w] = r.fired(w)
		}
		best = best.or(r.firings[w])
	}
	link := s.link(plan.Pending, "")
	lead(link, plan.Triggered, finding{source: best.link})
	return link
}

func (f firing) or(other firing) firing {
	if f.link == nil || !f.sure && other.sure && other.link != nil {
		return other
	}
	return f
}

func (r *round) fired(w watch) (best firing) {
	watched := r.byResource[w.target.Resource]
	if s := r.subjects[w.target]; s != nil {
		watched = []*subject{s}
	} else if w.target.Key != addrs.NoKey {
		return best
	}
	for _, s := range watched {
		if s.Action != plan.Update && !s.Action.Replaces() && !s.gone() {
			continue
		}
		v := s.values()
		before, _ := objchange.At(v.found, w.trigger.Path)
		if s.gone() {
			before, _ = objchange.At(v.stored, w.trigger.Path)
		}
		switch after, _ := objchange.At(v.planned, w.trigger.Path); {
		case len(w.trigger.Path) == 0:
			best = best.or(firing{r.mainLink(s), s.Action != plan.Update || settledPartDiffers(s)})
		case !objchange.Equal(before, after):
			best = best.or(firing{r.linkFor(s, objchange.FormatPath(w.trigger.Path[:1])), s.Action != plan.Update || after.IsKnown()})
		}
	}
	return best
}

func settledPartDiffers(s *subject) bool {
	for _, name := range s.Attributes() {
		if member(s.values().planned, name).IsWhollyKnown() {
			return true
		}
	}
	return false
}
