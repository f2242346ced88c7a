package why

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// subject is a planned instance.
type subject struct {
	*plan.Change
	// resource, drift and lastRead may be nil.
	resource *program.Resource
	drift    *plan.Change
	lastRead *state.Object

	// sides is nil until it is needed, and links means nothing until explained.
	sides     *sides
	explained bool
	links     []*plan.Link
	// passing holds, by attribute, the links that only other chains have.
	passing map[string]*plan.Link
}

// sides are an object as the state held it, as it was just read, and as it is planned. They have no marks.
type sides struct{ stored, found, planned cty.Value }

func (s *subject) isData() bool { return s.Addr.Instance.Resource.Mode == addrs.Data }

func (s *subject) gone() bool { return s.drift != nil && s.drift.Action == plan.Delete }

func (s *subject) values() *sides {
	if s.sides != nil {
		return s.sides
	}
	bare := func(marked cty.Value) cty.Value {
		value, _ := objchange.Unmark(marked)
		return value
	}
	found := bare(s.Before)
	if s.lastRead != nil {
		if object, err := plan.Decode(s.Addr, s.lastRead, s.Schema); err == nil {
			found = bare(object.Value)
		}
	}
	if s.sides = (&sides{found, found, bare(s.After)}); s.drift != nil {
		s.sides.stored = bare(s.drift.Before)
	}
	return s.sides
}

// alters reports whether what readers select of the object differs from what the state held, and in which attribute.
func (s *subject) alters(part *selector) (attribute string, altered bool) {
	if s.Action == plan.NoOp && s.drift == nil && !s.isData() {
		return "", false
	}
	v := s.values()
	switch {
	case !part.differs(v.stored, v.planned):
		return "", false
	case part != nil && part.kind == byKey:
		return part.key.Text, true
	case v.stored.IsNull() || v.planned.IsNull() || !v.planned.Type().IsObjectType():
		return "", true
	}
	for _, name := range slices.Sorted(maps.Keys(v.planned.Type().AttributeTypes())) {
		if plan.Differs(member(v.stored, name), member(v.planned, name)) {
			return name, true
		}
	}
	return "", true
}

func member(object cty.Value, name string) cty.Value {
	value, _ := objchange.At(object, cty.GetAttrPath(name))
	return value
}

func (s *subject) link(ground plan.Ground, attribute string) *plan.Link {
	return &plan.Link{Addr: s.Addr.Instance, Action: s.Action, Ground: ground, Attribute: attribute}
}

// linkFor returns the link that accounts for an attribute which the subject alters. It is nil if the cause is not known.
func (r *round) linkFor(s *subject, attribute string) *plan.Link {
	links := r.links(s)
	if i := slices.IndexFunc(links, func(l *plan.Link) bool { return l.Attribute == attribute && l.Ground != plan.Computed }); i >= 0 {
		return links[i]
	}
	v, ground := s.values(), plan.Drifted
	switch {
	case s.isData() && s.Action == plan.NoOp && len(links) == 0:
		ground = plan.Reread
	case s.drift != nil && !v.found.IsNull() && !plan.Differs(member(v.found, attribute), member(v.planned, attribute)):
	default:
		return r.mainLink(s)
	}
	if s.passing[attribute] == nil {
		if s.passing == nil {
			s.passing = map[string]*plan.Link{}
		}
		s.passing[attribute] = s.link(ground, attribute)
	}
	return s.passing[attribute]
}

// mainLink returns the first link that calls for the subject's action, or nil.
func (r *round) mainLink(s *subject) *plan.Link {
	for _, link := range r.links(s) {
		if link.Decides {
			return link
		}
	}
	return nil
}
