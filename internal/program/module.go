package program

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Module is a named group of resources and values.
type Module struct {
	Addr      addrs.Call
	Name      string
	Pos       diag.Pos
	Parent    *Module
	Children  []*Module
	Resources []*Resource
	// Position is how many of the parent's Resources were declared before this module.
	Position int
	// Using holds the providers given to this module, at most one of each kind.
	Using     []*Provider
	DependsOn []Dependency
	Metas     []ProviderMeta
	// Source is set on a module that is loaded from HCL. Included lists the directories that one of Go's has taken in.
	Source   *Source
	Included []*Source
	// Repetition is evaluated in the parent.
	Repetition

	// Linking sets the rest.

	// Results are its outputs.
	Results []*Value
	// Repeated is the nearest module, at or above this one, that repeats. It may be nil.
	Repeated *Module
	// Expansion is the node that lists the instances of a module that repeats.
	Expansion *Node
}

// Fits reports whether each step of one of the module's addresses has the kind of key that it is declared with.
func (m *Module) Fits(instance addrs.Module) bool {
	if m.Repeated == nil {
		return !instance.Keyed()
	}
	for _, step := range slices.Backward(instance.Steps()) {
		if step.KeyKind() != m.KeyKind() {
			return false
		}
		m = m.Parent
	}
	return true
}

// Repetition says which instances a resource or a module has. At most one field is set.
type Repetition struct {
	// ForEach is a map, an object or a set of strings.
	ForEach, Count expr.Expr
	// Enabled gives one instance without a key, or none.
	Enabled expr.Expr
}

// Over returns the expression that gives the instances, or nil, and its name in HCL.
func (r Repetition) Over() (e expr.Expr, attribute string) {
	switch {
	case r.Count != nil:
		return r.Count, "count"
	case r.Enabled != nil:
		return r.Enabled, "lifecycle.enabled"
	default:
		return r.ForEach, "for_each"
	}
}

// Repeats reports whether there may be any number of instances other than one.
func (r Repetition) Repeats() bool { return r != Repetition{} }

// KeyKind is the kind of key that the instances have.
func (r Repetition) KeyKind() addrs.KeyKind {
	switch {
	case r.Count != nil:
		return addrs.IntKeyKind
	case r.ForEach != nil:
		return addrs.StringKeyKind
	default:
		return addrs.NoKeyKind
	}
}

// Value is a local, or a variable or an output of a module other than the root.
// It is worked out once in each instance of its module.
type Value struct {
	Addr   addrs.Value
	Pos    diag.Pos
	Module *Module
	// Expr is nil for an input that is given no argument. An input's is evaluated
	// in the module's parent, with the each or count of the module's instance.
	Expr expr.Expr
	// Variable declares an input. Its Validations are evaluated in the module, and it has no Node.
	Variable *Variable
	// Description and Deprecated are those of a loaded output.
	Description, Deprecated string
	// Sensitive marks the whole of a result.
	Sensitive bool
	// Ephemeral does so too. On a local of Go's it only tells that some part is.
	Ephemeral     bool
	Preconditions []Condition
	DependsOn     []Dependency
	Node          *Node
}

// Declare adds a value.
func (c *Config) Declare(v *Value) {
	if c.ByValue == nil {
		c.ByValue = map[addrs.Value]*Value{}
	}
	c.ByValue[v.Addr], c.Values = v, append(c.Values, v)
}

// Conditions are checked once the value is known.
func (v *Value) Conditions() []Condition {
	if v.Variable != nil {
		return v.Variable.Validations
	}
	return v.Preconditions
}
