package planner

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
)

// extent holds the module instances in which a target or an exclusion reaches a declaration. The root stands for all.
type extent map[addrs.Module]bool

func (e extent) everywhere() bool { return e[addrs.Root] }

func (e extent) contains(m addrs.Module) bool {
	return e.everywhere() || len(e) > 0 && slices.ContainsFunc(m.Steps(), func(step addrs.Step) bool { return e[step.Instance] })
}

func (e extent) with(m addrs.Module) extent {
	if e == nil {
		e = extent{}
	}
	e[m] = true
	return e
}

// across adds what an edge carries to a node from its other end. A resource is planned
// only once its keys are known in all instances of its module, so keys concern them all.
func (e extent) across(edge program.Edge, from extent, to *program.Node) extent {
	for m := range from {
		if edge.Role == program.ForKeys {
			return e.with(addrs.Root)
		}
		e = e.with(m.Around(home(to)))
	}
	return e
}

// home is the module in whose instances a node is worked out.
func home(n *program.Node) addrs.Call {
	switch n.Kind {
	case program.ResourceNode:
		return n.Resource.Module.Addr
	case program.CheckNode:
		return n.Check.Module.Addr
	case program.ModuleEndNode:
		return n.Module.Addr
	case program.ModuleStartNode, program.ExpansionNode:
		return n.Module.Addr.Parent()
	case program.ValueNode:
		if n.Value.Addr.Kind == addrs.Input {
			return n.Value.Addr.Module.Parent()
		}
		return n.Value.Addr.Module
	default:
		return addrs.Root
	}
}
