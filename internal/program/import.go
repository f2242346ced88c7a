package program

import (
	"cmp"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Import adopts existing objects, by ID or else by Identity. Its expressions are evaluated in the root module.
type Import struct {
	// To has no key where Keys has an expression.
	To addrs.Instance
	// Keys is nil, or has an entry for each module on the way to To and then one for the resource. An entry may be nil.
	Keys []expr.Expr
	// ForEach, which may be nil, repeats the import. Unlike a resource's, it may be a list.
	ForEach      expr.Expr
	ID, Identity expr.Expr
	// Optional skips the import if the ID is null.
	Optional bool
	Pos      diag.Pos
}

// Naming is the expression that says which object to import.
func (i *Import) Naming() expr.Expr { return cmp.Or(i.ID, i.Identity) }

// Fixed reports whether the import is always for To alone.
func (i *Import) Fixed() bool { return i.ForEach == nil && i.Keys == nil }
