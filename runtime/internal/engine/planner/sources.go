package planner

import (
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/settings"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// sources are what one setting of a provider comes from: the nearest managed resources, and the data sources on the way.
type sources struct {
	managed, data []*program.Node
	// ephemeral tells that the way leads through an ephemeral resource.
	ephemeral bool
	seen      map[*program.Node]bool
}

// sourcesOf is by the name of the setting.
func sourcesOf(provider *job.Provider) map[string]*sources {
	if provider.Config.Node == nil {
		return nil
	}
	all := map[string]*sources{}
	for _, edge := range provider.Config.Node.Edges {
		name := settingOf(edge)
		if all[name] == nil {
			all[name] = &sources{seen: map[*program.Node]bool{}}
		}
		all[name].follow(edge)
	}
	return all
}

func settingOf(edge program.Edge) string {
	name, _, _ := strings.Cut(edge.Attribute, ".")
	name, _, _ = strings.Cut(name, "[")
	return name
}

func (s *sources) follow(edge program.Edge) {
	n := edge.To
	if s.seen[n] || edge.Kind == program.ProviderEdge {
		return
	}
	s.seen[n] = true
	if n.Resource.IsEphemeral() {
		s.ephemeral = true
	} else if n.Kind == program.ResourceNode {
		if n.Resource.Addr.Mode == addrs.Managed {
			s.managed = append(s.managed, n)
			return
		}
		s.data = append(s.data, n)
	}
	for _, next := range n.Edges {
		s.follow(next)
	}
}

// fateOf tells whether an object of some resources was found to be gone, and which of them this round replaces.
func (p *planner) fateOf(resources []*program.Node) (gone bool, replaced []plan.Cause) {
	for _, n := range resources {
		gone = gone || slices.ContainsFunc(p.nodes[n.Index].objects, func(o *storedObject) bool { return o.missing != nil && o.addr.Deposed == "" })
		for _, change := range p.changesOf(n) {
			if change != nil && change.Action.Replaces() {
				replaced = append(replaced, plan.Cause{Addr: change.Addr.Instance})
			}
		}
	}
	return gone, replaced
}

// noteLapses sees to it that objects which wait for their provider's new settings know why the old ones ended.
func (p *planner) noteLapses() {
	waiting := map[*job.Provider][]*storedObject{}
	for _, o := range p.objects {
		if o.stored != nil && o.provider != nil && (!o.loaded || p.connections[o.provider.Index].unknown) {
			waiting[o.provider] = append(waiting[o.provider], o)
		}
	}
	for provider, objects := range waiting {
		for name, from := range sourcesOf(provider) {
			switch gone, replaced := p.fateOf(from.managed); {
			case gone:
				for _, o := range objects {
					o.amend().Settings = settings.Lapse(o.stored.Settings, []string{name})
				}
			case len(replaced) > 0:
				p.plan.Consequences = append(p.plan.Consequences, &plan.Consequence{Causes: replaced, Objects: addressesOf(objects), Lapses: []string{name}})
			}
		}
	}
}

func addressesOf(objects []*storedObject) []addrs.Object {
	addresses := make([]addrs.Object, len(objects))
	for i, o := range objects {
		addresses[i] = o.addr
	}
	return addresses
}
