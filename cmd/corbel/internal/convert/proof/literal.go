package proof

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// IsNull recognizes the literal null.
func IsNull(e expr.Expr) bool {
	literal, ok := e.(*expr.Literal)
	return ok && literal.Value.IsNull()
}

// TextOf returns the text of a string literal.
func TextOf(e expr.Expr) (string, bool) {
	if literal, ok := e.(*expr.Literal); ok && literal.Value.Type() == cty.String && !literal.Value.IsNull() {
		return literal.Value.AsString(), true
	}
	return "", false
}

// Constant reports whether e is made of literals alone, so that it cannot fail and depends on nothing.
func Constant(e expr.Expr) bool {
	return !Contains(e, func(e expr.Expr) bool {
		switch e.(type) {
		case *expr.Literal, *expr.Secret, *expr.Tuple, *expr.Object:
			return false
		default:
			return true
		}
	})
}

// Impure reports whether e may give another value each time that it is worked out.
func Impure(e expr.Expr) bool {
	return Contains(e, func(e expr.Expr) bool {
		called, ok := e.(*expr.Call)
		return ok && funcs.Named(called.Name).Impure
	})
}

// Contains reports whether a node of e matches. e may be nil.
func Contains(e expr.Expr, matches func(expr.Expr) bool) (found bool) {
	if e != nil {
		expr.Walk(e, func(e expr.Expr) bool {
			found = found || matches(e)
			return !found
		})
	}
	return found
}

// Pick returns the member of a written object or tuple at a literal key, or else nil.
func Pick(collection, key expr.Expr) expr.Expr {
	switch collection := collection.(type) {
	case *expr.Object:
		name, ok := TextOf(key)
		for _, item := range collection.Items {
			if ok && item.Key == name {
				return item.Value
			}
		}
	case *expr.Tuple:
		if literal, ok := key.(*expr.Literal); ok && literal.Value.Type() == cty.Number {
			if at, whole := addrs.KeyOf(literal.Value); whole && at.Index < len(collection.Items) {
				return collection.Items[at.Index]
			}
		}
	}
	return nil
}

// Guard takes apart c ? [element] : [] and c ? [] : [element], by which HCL makes a block depend on a condition.
func Guard(over expr.Expr) (condition, element expr.Expr, ok bool) {
	choice, ok := over.(*expr.Conditional)
	if !ok {
		return nil, nil, false
	}
	then, _ := choice.Then.(*expr.Tuple)
	otherwise, _ := choice.Else.(*expr.Tuple)
	switch {
	case then == nil || otherwise == nil || len(then.Items)+len(otherwise.Items) != 1:
		return nil, nil, false
	case len(then.Items) == 1:
		return choice.If, then.Items[0], true
	default:
		return &expr.Unary{Op: "!", X: choice.If}, otherwise.Items[0], true
	}
}
