package export

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// Sizes are in nodes, as they would be written out.
const (
	// small is the size below which an expression is always written in place.
	small = 12
	// large is the size from which two uses earn an expression a name, and crowded the size of all uses that earns any one.
	large, crowded = 60, 300
	// wasteful is the size of the repeats from which an expression is named even if that needs a guard.
	wasteful = 2000
	// fileRead is what reading a file counts as, since OpenTofu would do it for each use.
	fileRead = 25
	// bytesPerNode converts the length of a text.
	bytesPerNode = 16
	hugeSize     = 1 << 20
)

// measure answers what decides whether an expression gets a name.
type measure struct {
	sizes   expr.Memo[expr.Expr, int]
	safety  expr.Memo[expr.Expr, bool]
	unbound expr.Unbound
}

func (m *measure) size(e expr.Expr) int {
	return m.sizes.Do(e, func() int {
		size := 1
		switch e := e.(type) {
		case *expr.Literal:
			if e.Value.Type() == cty.String && !e.Value.IsNull() {
				size += len(e.Value.AsString()) / bytesPerNode
			}
		case *expr.Call:
			if funcs.Named(e.Name).ReadsMachine {
				size += fileRead
			}
		}
		expr.Children(e, func(child expr.Expr) { size = min(size+m.size(child), hugeSize) })
		return size
	})
}

// earnsGuard reports whether an expression earns a name even if its failure must be put off until it is used.
func (m *measure) earnsGuard(v *vertex) bool {
	size := m.size(v.e)
	return size >= large && min(v.uses-1, wasteful)*size >= wasteful
}

// cannotFail recognizes what may be evaluated although nothing would have used it.
func (m *measure) cannotFail(e expr.Expr) bool {
	return m.safety.Do(e, func() bool {
		safe := false
		switch e := e.(type) {
		case *expr.Literal, *expr.Secret, *expr.Var, *expr.Ref, *expr.ModuleRef, *expr.Symbol, *expr.Tuple, *expr.Object:
			safe = true
		case *expr.Attr:
			_, safe = e.X.(*expr.Ref)
		case *expr.Binary:
			safe = e.Op == "==" || e.Op == "!="
		case *expr.Conditional:
			// The branches have one Go type, and a comparison is never null.
			_, safe = e.If.(*expr.Binary)
		case *expr.Call:
			safe = e.Name == "jsonencode"
		}
		expr.Children(e, func(child expr.Expr) { safe = safe && m.cannotFail(child) })
		return safe
	})
}
