package draw

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
)

// diagram is what all formats show. Nothing in it comes from a value.
type diagram struct {
	view  View
	nodes []*node
	// groups starts with the root. Parents precede their children.
	groups []*group
	// legend explains the colours.
	legend []swatch
}

// nodeKind is spelt as in JSON.
type nodeKind string

const (
	resourceNode    nodeKind = "resource"
	dataNode        nodeKind = "data"
	ephemeralNode   nodeKind = "ephemeral"
	providerNode    nodeKind = "provider"
	variableNode    nodeKind = "variable"
	outputNode      nodeKind = "output"
	moduleStartNode nodeKind = "module_start"
	moduleEndNode   nodeKind = "module_end"
)

type node struct {
	id   string
	kind nodeKind
	pos  diag.Pos
	// address has only its module unless the node is a resource.
	address  addrs.Resource
	provider addrs.ProviderConfig
	// repetition is "for_each", "count" or empty.
	repetition string
	// actions counts the instances that a plan does each thing to.
	actions          map[Action]int
	inCycle, focused bool
	edges            []*edge

	// wave counts from 1, in the view of that name.
	wave   int
	index  int
	group  *group
	colour colour
}

func (n *node) isResource() bool {
	return n.kind == resourceNode || n.kind == dataNode || n.kind == ephemeralNode
}

// edge holds all reasons of one kind for which from waits for to.
type edge struct {
	from, to   *node
	kind       program.EdgeKind
	attributes []string
	inCycle    bool
}

// group is a module or a wave.
type group struct {
	index    int
	title    string
	parent   *group
	children []*group
	nodes    []*node
}

func newDiagram(c *program.Config, options Options) (*diagram, error) {
	d := &diagram{view: options.View, groups: []*group{{}}}
	if d.view == "" {
		if d.view = Resources; options.Format == JSON || options.Format == Text {
			d.view = Plan
		}
	}
	wanted, err := d.view.subjects(c, options)
	if err != nil {
		return nil, err
	}
	d.copyGraph(c, options.Cycles)
	if err := d.addChanges(options.Changes); err != nil {
		return nil, err
	}
	// Providers get their colours first, to keep them from one focus to the next.
	d.paint(options.Changes != nil)
	inFocus, err := d.focus(options.Focus)
	if err != nil {
		return nil, err
	}
	if d.view == Waves {
		d.countWaves()
	}
	d.keep(inFocus)
	d.keepBetween(func(n *node) bool { return wanted(n) || n.focused && !n.isResource() || n.inCycle })
	if options.Format != JSON && options.Format != Text && len(c.Cycles) == 0 {
		d.dropImplied()
	}
	if d.view == PlanDestroy {
		d.reverse()
	}
	if d.view == Waves {
		d.groupByWave()
	} else {
		d.groupByModule(c)
	}
	d.finish()
	return d, nil
}

func (d *diagram) copyGraph(c *program.Config, markCycles bool) {
	copies := make(map[*program.Node]*node, len(c.Nodes))
	originals := slices.DeleteFunc(slices.Clone(c.Nodes), (*program.Node).Computed)
	for _, original := range originals {
		copies[original] = newNode(original)
		copies[original].pos, d.nodes = original.Pos, append(d.nodes, copies[original])
	}
	type step struct{ from, to *program.Node }
	inCycle := map[step]bool{}
	for _, cycle := range c.Cycles {
		cycle = slices.DeleteFunc(slices.Clone(cycle), (*program.Node).Computed)
		for i, from := range cycle {
			inCycle[step{from, cycle[(i+1)%len(cycle)]}] = markCycles
			copies[from].inCycle = markCycles
		}
	}
	type reason struct {
		to   *program.Node
		kind program.EdgeKind
	}
	var joiner program.Joiner
	for _, original := range originals {
		n, merged := copies[original], map[reason]*edge{}
		for _, e := range joiner.Edges(original) {
			key := reason{e.To, e.Kind}
			if merged[key] == nil {
				merged[key] = &edge{from: n, to: copies[e.To], kind: e.Kind, inCycle: inCycle[step{original, e.To}]}
				n.edges = append(n.edges, merged[key])
			}
			if e.Attribute != "" {
				merged[key].attributes = append(merged[key].attributes, e.Attribute)
			}
		}
		for _, e := range n.edges {
			slices.Sort(e.attributes)
			e.attributes = slices.Compact(e.attributes)
		}
	}
}

func newNode(original *program.Node) *node {
	n := &node{id: original.ID}
	switch original.Kind {
	case program.ResourceNode:
		r := original.Resource
		n = resourceNamed(r.Addr.Unkeyed())
		if r.Provider != nil {
			n.provider = r.Provider.Addr
		}
		if r.ForEach != nil {
			n.repetition = "for_each"
		} else if r.Count != nil {
			n.repetition = "count"
		}
	case program.ProviderNode:
		n.kind, n.provider = providerNode, original.Provider.Addr
	case program.VariableNode:
		n.kind = variableNode
	case program.OutputNode, program.CheckNode:
		n.kind = outputNode
	case program.ModuleStartNode:
		n.kind, n.address.Module = moduleStartNode, original.Module.Addr.Unkeyed()
	case program.ModuleEndNode:
		n.kind, n.address.Module = moduleEndNode, original.Module.Addr.Unkeyed()
	}
	return n
}

func resourceNamed(address addrs.Resource) *node {
	n := &node{id: address.String(), kind: resourceNode, address: address}
	if address.Mode != addrs.Managed {
		n.kind = nodeKind(address.Mode.String())
	}
	return n
}

// addChanges also adds the resources that only the plan knows.
func (d *diagram) addChanges(changes []Change) error {
	declared, resources := map[addrs.Declaration]*node{}, map[addrs.Resource]*node{}
	for _, n := range d.nodes {
		declared[n.address.Declaration()] = n
	}
	for _, change := range changes {
		instance, err := addrs.ParseInstance(change.Address)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(actionStyles, func(s actionStyle) bool { return s.action == change.Action }) {
			return fmt.Errorf("%s: %q is not an action", instance.Resource, change.Action)
		}
		n := cmp.Or(resources[instance.Resource], declared[instance.Declaration()])
		if n == nil {
			n = resourceNamed(instance.Resource)
			resources[n.address], d.nodes = n, append(d.nodes, n)
		}
		if n.actions == nil {
			n.actions = map[Action]int{}
		}
		n.actions[change.Action]++
	}
	return nil
}

// finish numbers the nodes, and drops the colours that none of them has.
func (d *diagram) finish() {
	used := map[colour]bool{}
	for i, n := range d.nodes {
		n.index = i
		n.group.nodes = append(n.group.nodes, n)
		used[n.colour] = used[n.colour] || n.isResource() || n.kind == providerNode
	}
	d.legend = slices.DeleteFunc(d.legend, func(s swatch) bool { return !used[s.colour] })
}

func (d *diagram) edges(yield func(*edge) bool) {
	for _, n := range d.nodes {
		for _, e := range n.edges {
			if !yield(e) {
				return
			}
		}
	}
}

// caption is a node's two lines of text. The group's title has its module, except among waves.
func (d *diagram) caption(n *node) (kind, name string) {
	switch n.kind {
	case resourceNode, dataNode, ephemeralNode:
		kind, name = n.address.Type, n.address.Name
		if n.kind == dataNode {
			kind = "data." + kind
		}
		if n.repetition != "" {
			name += "[*]"
		}
		if d.view == Waves && n.address.Module != addrs.Root {
			name += " in " + strings.ReplaceAll(string(n.address.Module)[len("module."):], ".module.", "/")
		}
		return kind, name
	case moduleStartNode:
		return "module", "start"
	case moduleEndNode:
		return "module", "done"
	default:
		_, name, _ = strings.Cut(n.id, ".")
		return string(n.kind), name
	}
}

// label names the attributes that made the edge.
func (e *edge) label() string {
	const shown = 3
	if more := len(e.attributes) - shown; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(e.attributes[:shown], ", "), more)
	}
	return strings.Join(e.attributes, ", ")
}
