package link

import (
	"cmp"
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
	// seen holds the nodes that the expression at hand has an edge to.
	seen map[*program.Node]int
	walk int
}

func connect(c *program.Config, whole bool) diag.List {
	l := linker{
		config:    c,
		whole:     whole,
		variables: map[string]*program.Node{},
		starts:    map[*program.Module]*program.Node{},
		ends:      map[*program.Module]*program.Node{},
		seen:      make(map[*program.Node]int, len(c.Resources)),
	}
	l.makeNodes()
	for _, v := range c.Variables {
		l.references(v.Node, v.Default, "default", v.Pos)
		l.conditions(v.Node, v.Validations, "validation")
	}
	for _, p := range c.Providers {
		p.Body.Each(func(path string, e expr.Expr) { l.references(p.Node, e, path, p.Pos) })
	}
	for _, m := range c.Modules {
		if start := l.starts[m]; len(m.DependsOn) > 0 {
			l.member(start, l.starts[m.Parent])
			l.explicit(start, m.DependsOn)
		}
	}
	for _, r := range c.Resources {
		l.resource(r)
	}
	for _, imported := range c.Imports {
		if r := c.ByAddr[imported.To.Declaration()]; r != nil {
			l.referencesFor(program.ForImport, r.Node, cmp.Or(imported.ID, imported.Identity), "import", imported.Pos)
		}
	}
	for _, output := range c.Outputs {
		l.references(output.Node, output.Value, "value", output.Pos)
	}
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
		p.Node = l.add(program.Node{ID: "provider." + p.Addr.String(), Kind: program.ProviderNode, Pos: p.Pos, Provider: p})
	}
	for _, r := range c.Resources {
		r.Node = l.add(program.Node{ID: r.Addr.String(), Kind: program.ResourceNode, Pos: r.Pos, Resource: r})
	}
	for _, m := range c.Modules {
		// A module that depends on nothing itself starts when its parent does.
		l.starts[m] = l.starts[m.Parent]
		if len(m.DependsOn) > 0 {
			l.starts[m] = l.add(program.Node{ID: string(m.Addr) + " (start)", Kind: program.ModuleStartNode, Pos: m.Pos, Module: m})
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
			l.member(end, r.Node)
		}
		for _, child := range m.Children {
			l.member(end, l.end(child))
		}
		if len(end.Edges) == 0 {
			l.member(end, l.starts[m])
		}
	}
	return l.ends[m]
}

func (l *linker) member(from, to *program.Node) {
	if to != nil {
		from.Edges = append(from.Edges, program.Edge{To: to, Kind: program.MemberEdge, Pos: from.Pos})
	}
}

func (l *linker) resource(r *program.Resource) {
	node := r.Node
	node.Edges = append(node.Edges, program.Edge{To: r.Provider.Node, Kind: program.ProviderEdge, Pos: r.Pos})
	l.referencesFor(program.ForKeys, node, r.ForEach, "for_each", r.Pos)
	l.referencesFor(program.ForKeys, node, r.Count, "count", r.Pos)
	r.Body.Each(func(path string, e expr.Expr) { l.references(node, e, path, r.Pos) })
	for _, trigger := range r.Lifecycle.ReplaceTriggeredBy {
		l.references(node, &expr.Ref{Resource: trigger.Target.Resource.Declaration()}, "lifecycle.replace_triggered_by", r.Pos)
	}
	l.conditions(node, r.Lifecycle.Preconditions, "lifecycle.precondition")
	l.conditions(node, r.Lifecycle.Postconditions, "lifecycle.postcondition")
	l.explicit(node, r.DependsOn)
	l.member(node, l.starts[r.Module])
	node.Edges = withoutRepeats(node.Edges)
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

func (l *linker) explicit(from *program.Node, dependencies []program.Dependency) {
	for _, d := range dependencies {
		edge := program.Edge{Kind: program.ExplicitEdge, Attribute: "depends_on", Pos: d.Pos}
		if d.Target.IsModule() {
			edge.To = l.end(l.config.ByCall[d.Target.Resource.Module.Call()])
		} else {
			edge.To = l.declared(from, d.Target.Resource.Declaration(), edge.Attribute, d.Pos)
		}
		if edge.To != nil {
			from.Edges = append(from.Edges, edge)
		}
	}
}

const foreign = "Handles and variables belong to the run of the program that made them. Do not keep them in globals."

func (l *linker) declared(from *program.Node, addr addrs.Declaration, attribute string, pos diag.Pos) *program.Node {
	if r := l.config.ByAddr[addr]; r != nil {
		return r.Node
	}
	if l.whole {
		l.problems = append(l.problems, diag.Errorf(pos, "it refers to %s, which is not declared", addr).On(from.ID, attribute).Mend(foreign))
	}
	return nil
}

func (l *linker) references(from *program.Node, e expr.Expr, attribute string, pos diag.Pos) {
	l.referencesFor(program.General, from, e, attribute, pos)
}

// referencesFor adds an edge for all that e refers to, and reports the mistakes that it carries.
func (l *linker) referencesFor(role program.Role, from *program.Node, e expr.Expr, attribute string, pos diag.Pos) {
	if e == nil {
		return
	}
	l.walk++
	expr.Walk(e, func(e expr.Expr) bool {
		var to *program.Node
		switch e := e.(type) {
		case *expr.Invalid:
			l.problems = append(l.problems, e.Problem.On(from.ID, attribute))
		case *expr.Ref:
			to = l.declared(from, e.Resource, attribute, pos)
		case *expr.Var:
			if to = l.variables[e.Name]; to == nil {
				l.problems = append(l.problems, diag.Errorf(pos, "it refers to var.%s, which is not declared", e.Name).On(from.ID, attribute).Mend(foreign))
			}
		}
		// A validation refers to its own variable.
		if to != nil && l.seen[to] != l.walk && (to != from || from.Variable == nil) {
			l.seen[to] = l.walk
			from.Edges = append(from.Edges, program.Edge{To: to, Kind: program.ReferenceEdge, Role: role, Attribute: attribute, Pos: pos})
		}
		return true
	})
}
