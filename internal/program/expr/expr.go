// Package expr is the expression tree that the evaluator and the HCL writer
// both read. Every node means exactly what its HCL spelling means.
//
// Nodes are immutable and may be shared between trees.
package expr

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
)

// Expr is a pointer to one of the node types of this package.
type Expr interface{ node() }

// Literal is a known string, number or bool, or the untyped null.
type Literal struct{ Value cty.Value }

// Null is what unset values become.
var Null = &Literal{cty.NullVal(cty.DynamicPseudoType)}

// Secret is a string, number or bool that must not be shown. It evaluates to
// Value marked sensitive, and is exported as a sensitive variable.
type Secret struct{ Value cty.Value }

// Ref is a whole resource, in any module: an object, or for ForEach an object
// of instances by key, or for Count a tuple of them.
type Ref struct{ Resource addrs.Declaration }

// Named is a local, a module's variable, or one output of a module.
type Named struct {
	Value addrs.Value
	// Key picks the instance of a repeated module whose output is read.
	Key addrs.Key
	// Definition may be nil.
	Definition *Definition
}

// Definition leads from a name to the expression behind it, while a Go program runs. It does not affect evaluation.
type Definition struct {
	// Expr changes when a literal in it turns out to end up in a secret place.
	Expr *Expr
	// Hidden holds the parts of the value that do.
	Hidden map[string]bool
}

// ModuleRef is a whole module: an object of its outputs, or for ForEach an object
// of those by key, or for Count a tuple of them. It depends on all that is in the module.
type ModuleRef struct {
	Module addrs.Call
	// Results may be nil.
	Results map[string]*Definition
}

// Var is an input variable of the root module.
type Var struct {
	Name string
	// InSecret is set, while the program runs, once the variable ends up in a secret place.
	InSecret bool
	// Optional tells that it is null unless a value is given. It does not affect evaluation.
	Optional bool
}

// Role tells what a Symbol stands for.
type Role uint8

// The roles of a symbol.
const (
	EachKey Role = iota + 1
	EachValue
	CountIndex
	Self
	// LoopKey and LoopValue are bound, by identity, by a For or a dynamic Block.
	LoopKey
	LoopValue
)

// Symbol is a name that an enclosing construct binds.
type Symbol struct {
	Role Role
	// Module is set if the key, element or index is that of a repeated module around the expression.
	Module addrs.Call
	// Of is the collection it ranges over, if any. It is a note for analysis, not a child.
	Of Expr
	// Collection is set on the element of a Go module, and leads to Of.
	Collection *Definition
	Pos        diag.Pos
}

// Traits is what the bindings say of an attribute. It does not affect evaluation.
type Traits struct {
	// Set tells that the attribute is a set, or for all that is known may be one.
	Set bool
	// Sensitive is about the attribute itself, HoldsSensitive about anything nested in it.
	Sensitive      bool
	HoldsSensitive bool
}

// Attr is X.Name.
type Attr struct {
	X      Expr
	Name   string
	Traits Traits
	// Pos is known only in loaded HCL.
	Pos diag.Pos
}

// Index is X[Key].
type Index struct {
	X, Key Expr
	Pos    diag.Pos
}

// Splat is X[*] followed by attribute Names, of which there may be none.
type Splat struct {
	X      Expr
	Names  []string
	Traits Traits
}

// Call applies the Terraform function called Name. With Spread, the last argument is followed by "...".
type Call struct {
	Name   string
	Args   []Expr
	Spread bool
	Pos    diag.Pos
	// Provider is nil for the language's own functions. See ProviderCall.
	Provider *Definer
}

// Template is a quoted string: string literals are its text, and other Parts
// are interpolated. It always yields a string, even of one part.
type Template struct {
	Parts []Expr
	Pos   diag.Pos
}

// Conditional is If ? Then : Else.
type Conditional struct {
	If, Then, Else Expr
	Pos            diag.Pos
}

// Binary is X Op Y, where Op is one of + - * / % == != < <= > >= && ||.
type Binary struct {
	Op   string
	X, Y Expr
	Pos  diag.Pos
}

// IsArithmetic reports whether an operator gives a number.
func IsArithmetic(op string) bool {
	return op == "+" || op == "-" || op == "*" || op == "/" || op == "%"
}

// Unary is Op X, where Op is ! or -.
type Unary struct {
	Op  string
	X   Expr
	Pos diag.Pos
}

// Tuple is [Items...].
type Tuple struct{ Items []Expr }

// Object is {Key = Value, ...}, with distinct keys.
type Object struct{ Items []Item }

// Item is one member of an Object.
type Item struct {
	Key   string
	Value Expr
	// Copied tells that the member came along with a copy of a handle. It does not affect evaluation.
	Copied bool
}

// Loop binds symbols to each element of a collection. Either symbol may be nil or unused.
type Loop struct {
	Over       Expr
	Key, Value *Symbol
}

// For is [for k, v in Over : Result if If], or with ResultKey
// {for k, v in Over : ResultKey => Result if If}. Group adds "..." to the latter.
type For struct {
	Loop
	ResultKey Expr
	Result    Expr
	If        Expr
	Group     bool
	Pos       diag.Pos
}

// Applying is terraform.applying: an ephemeral bool that is true during an apply.
type Applying struct{ Pos diag.Pos }

// Invalid carries a mistake to the declaration that uses it. Synth reports it,
// so no later stage meets one.
type Invalid struct{ Problem diag.Diagnostic }

func (*Literal) node()     {}
func (*Secret) node()      {}
func (*Ref) node()         {}
func (*Named) node()       {}
func (*ModuleRef) node()   {}
func (*Var) node()         {}
func (*Symbol) node()      {}
func (*Attr) node()        {}
func (*Index) node()       {}
func (*Splat) node()       {}
func (*Call) node()        {}
func (*Template) node()    {}
func (*Conditional) node() {}
func (*Binary) node()      {}
func (*Unary) node()       {}
func (*Tuple) node()       {}
func (*Object) node()      {}
func (*For) node()         {}
func (*Applying) node()    {}
func (*Invalid) node()     {}

// Body is the arguments and nested blocks of a declaration, in the order to write them.
type Body struct {
	Arguments []Argument
	Blocks    []Block
	// Loaded tells that it was written in HCL, whose rules for arguments are not those of the bindings.
	Loaded bool
}

// Argument is Name = Value.
type Argument struct {
	Name  string
	Value Expr
	// MayBeBlocks is set on a member of a JSON body, which only a schema can tell from blocks.
	MayBeBlocks bool
	// Pos is known only in loaded HCL, as a Block's is.
	Pos diag.Pos
}

// Block is one nested block, or with Dynamic one for each element of a collection.
type Block struct {
	Name string
	// Label is the key of a block that is nested in a map. Unless the block is dynamic, it is a Literal.
	Label   Expr
	Dynamic *Loop
	Body    Body
	// Single tells that the schema has one object here, not a collection. It does not affect evaluation.
	Single bool
	Pos    diag.Pos
}
