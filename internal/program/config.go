// Package program is the checked graph that synth produces, and that the engine,
// the HCL writer and the drawings read. It holds nothing specific to Go structs.
//
// There is one node for each declaration: the instances of a module multiply its
// values, never its nodes. An expression may refer to a resource in any module, as
// long as every repeated module above that resource is also above the expression.
package program

import (
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/encryption"
	"github.com/corbel-iac/corbel/internal/modules"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Config is a whole program. Its slices are in declaration order, except Nodes.
type Config struct {
	Resources []*Resource
	// Modules starts with the root.
	Modules []*Module
	// Providers includes the default ones that are used without being declared.
	Providers    []*Provider
	Requirements []*Requirement
	Variables    []*Variable
	Outputs      []*Output
	Values       []*Value
	Checks       []*Check
	Moves        []Move
	Imports      []Import
	Forgets      []Forget
	Removals     []Removal
	Environment  Environment
	Archives     []Archive
	// Copies are the embedded modules, which must be on disk before providers, commands and file functions run.
	Copies []modules.Copy
	// ReadsPhase tells that an expression asks whether the run is applying.
	ReadsPhase bool
	// Backend is nil for the default local file.
	Backend    Backend
	Encryption encryption.Config
	// Nodes lists dependencies before their dependents, unless there are Cycles.
	Nodes []*Node
	// Cycles is empty in every graph that synth accepts. Each is a closed path.
	Cycles [][]*Node

	ByAddr map[addrs.Declaration]*Resource
	ByCall map[addrs.Call]*Module
	// ByValue is whole once the program is linked.
	ByValue map[addrs.Value]*Value
	// Shared holds the operations that linking has met more than once.
	Shared map[expr.Expr]bool
}

// Resource is a managed resource, a data source or an ephemeral resource.
type Resource struct {
	Addr     addrs.Declaration
	Pos      diag.Pos
	Module   *Module
	Provider *Provider
	// ProviderKey picks one of the provider's Keys for each instance. It is nil unless that has ForEach.
	ProviderKey expr.Expr
	Body        expr.Body
	Repetition
	DependsOn []Dependency
	Lifecycle Lifecycle
	// Provisioners run in this order.
	Provisioners []Provisioner
	// HoldsSensitive tells that its schema has a sensitive attribute at some depth.
	HoldsSensitive bool
	// EphemeralUses lists the arguments in loaded HCL that an ephemeral value reaches. Only the schema tells whether they may have one.
	EphemeralUses []EphemeralUse
	// Scoped tells that it is the data source of a check, so that its failures are warnings.
	Scoped bool
	// Remote is set on a terraform_remote_state, whose Body is then empty.
	Remote *RemoteState
	Node   *Node
}

// Fits reports whether an address of the resource has the kinds of key that its declaration and its modules give.
func (r *Resource) Fits(i addrs.Instance) bool {
	return i.Key.Kind == r.KeyKind() && r.Module.Fits(i.Resource.Module)
}

// Lifecycle is what Terraform's lifecycle block holds.
type Lifecycle struct {
	CreateBeforeDestroy bool
	PreventDestroy      bool
	IgnoreAllChanges    bool
	// IgnoreChanges has attribute steps, and index steps for list positions and map keys.
	IgnoreChanges      []cty.Path
	ReplaceTriggeredBy []Trigger
	Preconditions      []Condition
	Postconditions     []Condition
}

// Trigger names a managed resource of the same module, one of its instances, or a Path within one.
type Trigger struct {
	Target addrs.Target
	// Key, unless it is nil, gives the Target's key from the each.key or count.index of the instance to replace.
	Key  expr.Expr
	Path cty.Path
}

// Condition must hold, or the run stops with Message.
type Condition struct {
	Holds, Message expr.Expr
	Pos            diag.Pos
}

// Dependency is one DependsOn entry: a whole resource or a module, anywhere in the program.
type Dependency struct {
	// Target has no keys. It is zero if the entry names a Value instead.
	Target addrs.Target
	Value  addrs.Value
	Pos    diag.Pos
}

// ProviderArgument is the attribute that the problems and the edges of a ProviderKey have.
const ProviderArgument = "provider"

// Provider is one configuration of a provider.
type Provider struct {
	Addr        addrs.ProviderConfig
	Pos         diag.Pos
	Requirement *Requirement
	// Declared is false for a default configuration that the program never wrote.
	Declared bool
	Body     expr.Body
	// ForEach, unless it is nil, makes it a block with an instance for each of Keys, which are sorted. Only HCL has those.
	ForEach expr.Expr
	Keys    []addrs.Key
	Node    *Node
	// Parallelism, unless zero, is the most calls that it gets at once.
	Parallelism int
}

// Requirement is a provider that the program needs.
type Requirement struct {
	Source addrs.Source
	// Constraints must all hold. They are the program's own if it has any, else those of its bindings.
	Constraints []Constraint
	// BindingsVersion is the version that the bindings were generated from.
	BindingsVersion string
	// LockedIn lists included directories, whose lock files count if the working directory's lacks the provider.
	LockedIn []string
}

// Constraint limits a provider's version.
type Constraint struct {
	Text string
	// Origin says who asks, such as "the bindings in example.com/shop/gen/aws".
	Origin string
	Pos    diag.Pos
}

// Variable is an input of the program.
type Variable struct {
	Name string
	Pos  diag.Pos
	// Type may have optional object attributes.
	Type cty.Type
	// Defaults, which may be nil, holds those of the optional attributes.
	Defaults *typeexpr.Defaults
	// Untyped tells that HCL gives it no type, so that a value from the command line is a string.
	Untyped bool
	// NotNull makes the default stand in for a null.
	NotNull bool
	// Default is nil when a value must be given. It refers to nothing.
	Default expr.Expr
	// DefaultFrom, unless it is empty, is the name under which a value for it may be given with the least precedence of all.
	DefaultFrom string
	Description string
	Sensitive   bool
	// Ephemeral marks its value as one that must not be stored.
	Ephemeral bool
	// InSecret tells that it ends up in a secret place, so its default must not be written out.
	InSecret bool
	// Exact refuses a value that HCL's conversion would change in silence, as by dropping a field. Go's variables have it.
	Exact bool
	// Validations refer to variables only, this one among them.
	Validations []Condition
	Node        *Node
}

// Hidden reports whether its value must not be shown.
func (v *Variable) Hidden() bool { return v.Sensitive || v.Ephemeral }

// Filled gives a value the Defaults of the attributes that it lacks.
func (v *Variable) Filled(value cty.Value) cty.Value {
	if v.Defaults == nil || value.IsNull() {
		return value
	}
	return v.Defaults.Apply(value)
}

// Output is a result of the program.
type Output struct {
	Name        string
	Pos         diag.Pos
	Value       expr.Expr
	Description string
	// Sensitive is set when synth sees that a secret can reach the value.
	Sensitive     bool
	Preconditions []Condition
	DependsOn     []Dependency
	Node          *Node
}

// Move renames a module, a resource or an instance.
type Move struct {
	// Module is where both addresses start. The move applies in each of its instances.
	Module   addrs.Call
	From, To addrs.Target
	Pos      diag.Pos
}

// Absolute spells the move from the root, without the keys of Module.
func (m Move) Absolute() Move {
	m.From.Resource.Module = m.Module.Unkeyed().Join(m.From.Resource.Module)
	m.To.Resource.Module = m.Module.Unkeyed().Join(m.To.Resource.Module)
	m.Module = addrs.Root
	return m
}

// Forget drops a resource or a module from state without destroying it, in all instances of the modules above it.
type Forget struct {
	Target addrs.Target
	Pos    diag.Pos
}

// Backend is a place that keeps state, as far as synth needs to know it.
type Backend interface {
	// Block gives the type and the arguments of the matching backend block, without credentials.
	Block() (kind string, arguments []BackendArgument)
}

// BackendArgument is one argument of a backend block.
type BackendArgument struct {
	Name  string
	Value cty.Value
	// Exported, unless it is nil, gives the value that means the same to OpenTofu, whose defaults are others.
	Exported func() cty.Value
}

// RemoteState reads the outputs of another stack into the attribute "outputs".
type RemoteState struct {
	Backend Backend
	// Workspace is empty for the default one.
	Workspace string
	// Public is nil unless a struct describes the outputs. It then names those that must not be sensitive.
	Public []string
	// Keys is zero unless Go gives the stack's keys.
	Keys encryption.Target
}
