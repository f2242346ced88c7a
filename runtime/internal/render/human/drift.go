package human

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

func drift(w *style.Writer, p *plan.Plan) {
	if len(p.Drift) == 0 {
		return
	}
	w.Line(w.Paint(style.Bold+style.Cyan, "Objects have changed outside of Corbel:"), "\n")
	weighty, idle := SplitDrift(p)
	for _, c := range weighty {
		if c.Action == plan.Delete {
			change(w, c, "has been deleted", nil)
		} else {
			change(w, c, "has changed", nil)
		}
	}
	for _, c := range idle {
		w.Line("  ", w.Paint(style.Bold, "# "+subject(c)), " ", Terminal.Drift(c), ", which calls for no action")
	}
	if len(idle) > 0 {
		w.Line()
	}
}

// Drift says in a few words what has happened to an object.
func (v Voice) Drift(c *plan.Change) string {
	if c.Action == plan.Delete {
		return "has been deleted"
	}
	return "has changed in " + v.List(c.Attributes())
}

// SplitDrift tells the drift that leads to an action from that which leads to none. To record it is a refresh's action.
func SplitDrift(p *plan.Plan) (weighty, idle []*plan.Change) {
	causes, written := map[addrs.Instance]bool{}, map[addrs.Instance]*plan.Change{}
	for _, c := range p.Changes {
		if c.Action.Writes() {
			written[c.Addr.Instance] = c
		}
		for _, link := range c.Why.Links {
			causes[link.Root().Addr] = causes[link.Root().Addr] || link.Root().Outside()
		}
	}
	for _, c := range p.Drift {
		if own := written[c.Addr.Instance]; p.Mode == plan.RefreshOnly || causes[c.Addr.Instance] || own != nil && overwrites(own, c) {
			weighty = append(weighty, c)
		} else {
			idle = append(idle, c)
		}
	}
	return weighty, idle
}

// overwrites reports whether a change sets what has drifted, or may, as its causes are not known.
func overwrites(c, drift *plan.Change) bool {
	drifted := drift.Attributes()
	return c.Action == plan.Create || len(c.Why.Links) == 0 ||
		slices.ContainsFunc(c.Why.Links, func(link *plan.Link) bool { return slices.Contains(drifted, link.Attribute) })
}
