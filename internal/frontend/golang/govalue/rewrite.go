package govalue

import "github.com/corbel-iac/corbel/internal/program/expr"

// smallTree is the most nodes of an expression that is rewritten as it would be written out. In a larger
// one each shared part is rewritten once. A saved plan's digest covers which parts are shared, so this is fixed.
const smallTree = 1000

// Rewrites remembers how the parts of large expressions were rewritten.
type Rewrites[K comparable] map[K]expr.Expr

// Do calls rewrite for e, unless e is large and has been rewritten under the key.
func (r *Rewrites[K]) Do(key K, e expr.Expr, rewrite func() expr.Expr) expr.Expr {
	if done, ok := (*r)[key]; ok {
		return done
	}
	if *r == nil && expr.Exceeds(e, smallTree) {
		*r = Rewrites[K]{}
	}
	rewritten := rewrite()
	if *r != nil {
		(*r)[key] = rewritten
	}
	return rewritten
}

// Substitute puts what replacement gives in place of each symbol in e.
func Substitute(e expr.Expr, replacement func(*expr.Symbol) expr.Expr) expr.Expr {
	var done Rewrites[expr.Expr]
	var visit func(expr.Expr) expr.Expr
	visit = func(e expr.Expr) expr.Expr {
		if symbol, ok := e.(*expr.Symbol); ok {
			return replacement(symbol)
		}
		return done.Do(e, e, func() expr.Expr { return expr.Rewrite(e, visit) })
	}
	return visit(e)
}
