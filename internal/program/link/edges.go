package link

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// linker gives each declaration a node, and finds the edges between them.
type linker struct {
	config *program.Config
	// whole is false if the program stopped halfway, and so may not have declared all that it refers to.
	whole        bool
	problems     diag.List
	variables    map[string]*program.Node
	starts, ends map[*program.Module]*program.Node

	// reader is the module that the expression at hand is evaluated in.
	reader addrs.Call
	// seen holds the nodes that the expression at hand has an edge to.
	seen map[*program.Node]int
	walk int
	// met holds the operations that have been walked, and leaves what the shared ones refer to.
	met    map[expr.Expr]bool
	leaves map[expr.Expr][]expr.Expr
}

func connect(c *program.Config, whole bool) diag.List {
	c.Shared, c.ByValue = map[expr.Expr]bool{}, make(map[addrs.Value]*program.Value, len(c.Values))
	l := linker{
		config:    c,
		whole:     whole,
		variables: map[string]*program.Node{},
		starts:    map[*program.Module]*program.Node{},
		ends:      map[*program.Module]*program.Node{},
		seen:      make(map[*program.Node]int, len(c.Resources)),
		met:       map[expr.Expr]bool{},
		leaves:    map[expr.Expr][]expr.Expr{},
	}
	l.makeNodes()
	for _, v := range c.Variables {
		l.references(v.Node, v.Default, "default", v.Pos)
		l.conditions(v.Node, v.Validations, "validation")
	}
	for _, p := range c.Providers {
		l.reader = p.Addr.Module.Call()
		l.referencesFor(program.ForKeys, p.Node, p.ForEach, "for_each", p.Pos)
		p.Body.Each(func(path string, e expr.Expr) { l.references(p.Node, e, path, p.Pos) })
	}
	for _, m := range c.Modules[1:] {
		l.module(m)
	}
	for _, r := range c.Resources {
		l.resource(r)
	}
	for _, v := range c.Values {
		l.value(v)
	}
	l.reader = addrs.Root
	for _, imported := range c.Imports {
		if r := c.ByAddr[imported.To.Declaration()]; r != nil {
			for _, e := range append([]expr.Expr{imported.Naming(), imported.ForEach}, imported.Keys...) {
				l.referencesFor(program.ForImport, r.Node, e, "import", imported.Pos)
			}
		}
	}
	for _, output := range c.Outputs {
		l.references(output.Node, output.Value, "value", output.Pos)
		l.conditions(output.Node, output.Preconditions, "precondition")
		l.explicit(output.Node, output.DependsOn)
	}
	l.checks()
	return l.problems
}

func (l *linker) add(node program.Node) *program.Node {
	l.config.Nodes = append(l.config.Nodes, &node)
	return &node
}

func (l *linker) makeNodes() {
	c := l.config
	for _, v := range c.Variables {
		v.Node = l.add(program.Node{ID: "var." + v.Name, Kind: program.VariableNode, Pos: v.Pos, Variable: v})
		l.variables[v.Name] = v.Node
	}
	for _, p := range c.Providers {
		id := p.Addr.Module.Join(addrs.Module("provider." + p.Addr.String()))
		p.Node = l.add(program.Node{ID: string(id), Kind: program.ProviderNode, Pos: p.Pos, Provider: p})
	}
	for _, r := range c.Resources {
		r.Node = l.add(program.Node{ID: r.Addr.String(), Kind: program.ResourceNode, Pos: r.Pos, Resource: r})
	}
	for _, m := range c.Modules[1:] {
		// A module that depends on nothing itself starts when its parent does.
		l.starts[m], m.Repeated = l.starts[m.Parent], m.Parent.Repeated
		if len(m.DependsOn) > 0 {
			l.starts[m] = l.add(program.Node{ID: string(m.Addr) + " (start)", Kind: program.ModuleStartNode, Pos: m.Pos, Module: m})
		}
		if m.Repeats() {
			m.Repeated, m.Expansion = m, l.add(program.Node{ID: string(m.Addr) + " (instances)", Kind: program.ExpansionNode, Pos: m.Pos, Module: m})
		}
	}
	for _, v := range c.Values {
		c.ByValue[v.Addr], v.Node = v, l.add(program.Node{ID: v.Addr.String(), Kind: program.ValueNode, Pos: v.Pos, Value: v})
		if v.Addr.Kind == addrs.Result {
			v.Module.Results = append(v.Module.Results, v)
		}
	}
	for _, o := range c.Outputs {
		o.Node = l.add(program.Node{ID: "output." + o.Name, Kind: program.OutputNode, Pos: o.Pos, Output: o})
	}
}

// end returns the node that waits for all of a module, which is made when something first needs it.
func (l *linker) end(m *program.Module) *program.Node {
	if l.ends[m] == nil {
		end := l.add(program.Node{ID: string(m.Addr), Kind: program.ModuleEndNode, Pos: m.Pos, Module: m})
		l.ends[m] = end
		for _, r := range m.Resources {
			if !r.Scoped {
				member(end, r.Node, program.General)
			}
		}
		for _, result := range m.Results {
			member(end, result.Node, program.General)
		}
		for _, child := range m.Children {
			member(end, l.end(child), program.General)
		}
		if len(end.Edges) == 0 {
			l.inside(end, m)
		}
	}
	return l.ends[m]
}

func member(from, to *program.Node, role program.Role) {
	if to != nil {
		from.Edges = append(from.Edges, program.Edge{To: to, Kind: program.MemberEdge, Role: role, Pos: from.Pos})
	}
}

// inside makes a node wait for a module's start and for its instances.
func (l *linker) inside(node *program.Node, m *program.Module) {
	member(node, l.starts[m], program.General)
	if m.Repeated != nil {
		member(node, m.Repeated.Expansion, program.ForKeys)
	}
}

func (l *linker) module(m *program.Module) {
	l.reader = m.Parent.Addr
	if start := l.starts[m]; len(m.DependsOn) > 0 {
		member(start, l.starts[m.Parent], program.General)
		l.explicit(start, m.DependsOn)
	}
	if m.Repeats() {
		l.repetition(m.Expansion, m.Repetition)
		l.inside(m.Expansion, m.Parent)
	}
}

func (l *linker) repetition(node *program.Node, r program.Repetition) {
	over, attribute := r.Over()
	l.referencesFor(program.ForKeys, node, over, attribute, node.Pos)
}

func (l *linker) resource(r *program.Resource) {
	node := r.Node
	l.reader = r.Module.Addr
	node.Edges = append(node.Edges, program.Edge{To: r.Provider.Node, Kind: program.ProviderEdge, Pos: r.Pos})
	l.references(node, r.ProviderKey, program.ProviderArgument, r.Pos)
	l.repetition(node, r.Repetition)
	r.Body.Each(func(path string, e expr.Expr) { l.references(node, e, path, r.Pos) })
	for _, trigger := range r.Lifecycle.ReplaceTriggeredBy {
		l.references(node, &expr.Ref{Resource: trigger.Target.Resource.Declaration()}, "lifecycle.replace_triggered_by", r.Pos)
	}
	l.conditions(node, r.Lifecycle.Preconditions, "lifecycle.precondition")
	l.conditions(node, r.Lifecycle.Postconditions, "lifecycle.postcondition")
	l.provisioners(r)
	l.explicit(node, r.DependsOn)
	l.inside(node, r.Module)
	node.Edges = withoutRepeats(node.Edges)
}

func (l *linker) value(v *program.Value) {
	if l.reader = v.Module.Addr; v.Addr.Kind == addrs.Input {
		l.reader = v.Module.Parent.Addr
	}
	l.references(v.Node, v.Expr, "value", v.Pos)
	l.reader = v.Module.Addr
	l.conditions(v.Node, v.Conditions(), "condition")
	l.explicit(v.Node, v.DependsOn)
	l.inside(v.Node, v.Module)
}

// withoutRepeats drops the edges that several blocks of one name have in common.
func withoutRepeats(edges []program.Edge) []program.Edge {
	if len(edges) <= 2 {
		return edges
	}
	seen := make(map[program.Edge]bool, len(edges))
	return slices.DeleteFunc(edges, func(edge program.Edge) bool {
		repeated := seen[edge]
		seen[edge] = true
		return repeated
	})
}

func (l *linker) conditions(from *program.Node, conditions []program.Condition, attribute string) {
	for _, condition := range conditions {
		l.references(from, &expr.Tuple{Items: []expr.Expr{condition.Holds, condition.Message}}, attribute, condition.Pos)
	}
}

// explicit needs no instance of what it names, so it may reach into a repeated module.
func (l *linker) explicit(from *program.Node, dependencies []program.Dependency) {
	reader := l.reader
	defer func() { l.reader = reader }()
	for _, d := range dependencies {
		var target expr.Expr
		switch l.reader = d.Target.Resource.Module.Call(); {
		case d.Value != addrs.Value{}:
			target, l.reader = &expr.Named{Value: d.Value}, d.Value.Module
		case d.Target.IsModule():
			target = &expr.ModuleRef{Module: l.reader}
		default:
			target = &expr.Ref{Resource: d.Target.Resource.Declaration()}
		}
		if to := l.resolve(from, target, "depends_on", d.Pos); to != nil {
			from.Edges = append(from.Edges, program.Edge{To: to, Kind: program.ExplicitEdge, Attribute: "depends_on", Pos: d.Pos})
		}
	}
}
