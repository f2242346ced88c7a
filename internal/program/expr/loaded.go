package expr

import "github.com/corbel-iac/corbel/internal/diag"

// The nodes in this file come from loaded HCL only.

// Context is path.module, path.root or the workspace, with the value that it had when it was loaded.
type Context struct{ Name, Value string }

// Pairs is {(Keys[0]) = Values[0], ...}, for keys that an Object cannot have. Of two that are equal, the last wins.
type Pairs struct {
	Keys, Values []Expr
	Pos          diag.Pos
}

// Each is a splat that takes more than attribute names, such as Over[*].a[0]. Result is those steps, from the loop's Value.
type Each struct {
	Loop
	Result Expr
	Pos    diag.Pos
}

// Join is a template's %{for}: the strings of the tuple X, one after another.
type Join struct {
	X   Expr
	Pos diag.Pos
}

func (*Context) node() {}
func (*Pairs) node()   {}
func (*Each) node()    {}
func (*Join) node()    {}
