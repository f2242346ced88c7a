package synth

import (
	"slices"

	"github.com/dominikbraun/graph"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
)

// Graph is a checked program: its declarations, and what each depends on. It never changes.
type Graph program.Sealed

// Warnings returns what is doubtful in the program, each with its file and line.
func (g *Graph) Warnings() []string {
	var texts []string
	for _, warning := range (*program.Sealed)(g).Warnings() {
		texts = append(texts, warning.Error())
	}
	return texts
}

// Dependencies returns a new directed graph in which each edge leads from a
// vertex to one that it depends on. Its Data is a []Reason. Locals and the
// variables and outputs of modules are no vertices: edges pass through them.
func (g *Graph) Dependencies() graph.Graph[string, Vertex] {
	return store((*program.Sealed)(g).Config())
}

// Vertex is a declaration.
type Vertex struct {
	// Address is the vertex's hash: a resource's address, "provider.aws.tokyo",
	// "var.NAME" or "output.NAME". Where DependsOn involves a module, its resources
	// depend on "module.NAME (start)", and "module.NAME" depends on them.
	Address string
	// Kind is "resource", "data", "ephemeral", "provider", "variable", "output", "check" or "module".
	Kind string
	// Type, Module and Provider are set for resources and data sources, as in
	// "aws_vpc", "module.network" and "aws.tokyo". The root module is "".
	Type, Module, Provider string
	// File and Line tell where it is declared.
	File string
	Line int
}

// Reason is one cause of an edge.
type Reason struct {
	// Kind is "reference", "depends_on", "provider" or "module".
	Kind string
	// Attribute is the dotted path of the argument that holds a reference.
	Attribute string
	File      string
	Line      int
}

var (
	vertexKinds = [...]string{
		program.ResourceNode: "resource", program.ProviderNode: "provider", program.VariableNode: "variable",
		program.OutputNode: "output", program.ModuleStartNode: "module", program.ModuleEndNode: "module",
		program.CheckNode: "check",
	}
	reasonKinds = [...]string{
		program.ReferenceEdge: "reference", program.ExplicitEdge: "depends_on", program.ProviderEdge: "provider", program.MemberEdge: "module",
	}
)

// store ignores the library's errors: they can only be about duplicate names, which synth reports itself.
func store(c *program.Config) graph.Graph[string, Vertex] {
	stored := graph.New(func(v Vertex) string { return v.Address }, graph.Directed())
	declarations := slices.DeleteFunc(slices.Clone(c.Nodes), (*program.Node).Computed)
	for _, node := range declarations {
		v := Vertex{Address: node.ID, Kind: vertexKinds[node.Kind], File: node.Pos.File, Line: node.Pos.Line}
		if r := node.Resource; r != nil {
			v.Type, v.Module, v.Provider = r.Addr.Type, string(r.Addr.Module), r.Provider.Addr.String()
			if r.Addr.Mode != addrs.Managed {
				v.Kind = r.Addr.Mode.String()
			}
		}
		_ = stored.AddVertex(v)
	}
	var joiner program.Joiner
	for _, node := range declarations {
		reasons := map[*program.Node][]Reason{}
		for _, edge := range joiner.Edges(node) {
			reasons[edge.To] = append(reasons[edge.To], Reason{reasonKinds[edge.Kind], edge.Attribute, edge.Pos.File, edge.Pos.Line})
		}
		for to, list := range reasons {
			_ = stored.AddEdge(node.ID, to.ID, graph.EdgeData(slices.Clip(list)))
		}
	}
	return stored
}
