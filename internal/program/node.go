package program

import "github.com/corbel-iac/corbel/internal/diag"

// NodeKind tells what a node stands for.
type NodeKind uint8

// The kinds of node. A module's start and end exist only where DependsOn or a use
// of the whole module needs them, and spare it an edge for each pair of resources.
const (
	ResourceNode NodeKind = iota
	ProviderNode
	VariableNode
	OutputNode
	// ModuleStartNode depends on what the module depends on, and the module's resources on it.
	ModuleStartNode
	// ModuleEndNode depends on everything in the module.
	ModuleEndNode
	// ExpansionNode lists the instances of a repeated module. Everything in the module depends on it.
	ExpansionNode
	ValueNode
	CheckNode
)

// Node is a vertex of the dependency graph. The field that matches its Kind is set.
type Node struct {
	// ID is a resource's address, "provider.aws.tokyo", "var.NAME", "output.NAME",
	// "module.NAME" for a module's end, "module.NAME (start)", "module.NAME (instances)", or a value's address.
	ID string
	// Index is the node's place in Config.Nodes.
	Index int
	Kind  NodeKind
	Pos   diag.Pos
	// Edges lead to what this node depends on. Several may lead to one node, through different attributes.
	Edges []Edge

	Resource *Resource
	Provider *Provider
	Variable *Variable
	Output   *Output
	Module   *Module
	Value    *Value
	Check    *Check
}

// Computed reports whether the node is worked out from its dependencies alone, without a provider.
func (n *Node) Computed() bool { return n.Kind == ValueNode || n.Kind == ExpansionNode }

// EdgeKind tells why one node depends on another.
type EdgeKind uint8

// The kinds of edge.
const (
	// ReferenceEdge comes from an expression, a replace trigger or an import.
	ReferenceEdge EdgeKind = iota
	// ExplicitEdge comes from DependsOn.
	ExplicitEdge
	// ProviderEdge leads from a resource to its provider configuration.
	ProviderEdge
	// MemberEdge ties a module's start, expansion and end to what is in it.
	MemberEdge
)

// Role tells what a declaration needs a dependency for.
type Role uint8

// The roles of an edge.
const (
	// General covers arguments, conditions, triggers and plain order.
	General Role = iota
	// ForKeys decides which instances there are.
	ForKeys
	// ForImport names an object to import.
	ForImport
)

// Edge is one reason for a dependency.
type Edge struct {
	To   *Node
	Kind EdgeKind
	Role Role
	// Attribute is for display: the dotted path of the argument that holds the reference, or
	// "for_each", "count", "import", "lifecycle.SETTING" or "depends_on".
	Attribute string
	Pos       diag.Pos
}
