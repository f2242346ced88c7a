package golang

import (
	"strconv"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// maxParts limits the value that an expression builds. Putting a value
// into itself twice, over and over, makes it exponential in the size of the program.
const maxParts = 5_000_000

// smallTree is the most nodes of an expression that is rewritten as it would be written out. In a larger
// one each shared part is rewritten once. A saved plan's digest covers which parts are shared, so this is fixed.
const smallTree = 1000

// bounded returns e, or an Invalid if its value is too large to work on.
func (p *Program) bounded(e expr.Expr) expr.Expr {
	if p.parts(e) > maxParts {
		return Invalid("written out, the value has more than "+strconv.Itoa(maxParts)+" parts",
			"Look for a loop that puts a value into itself more than once.")
	}
	return e
}

// parts counts the pieces that constructors put together in e. It is past the limit if any value within e is.
func (p *Program) parts(e expr.Expr) int {
	return p.sizes.Do(e, func() int {
		sum, most := 1, 1
		expr.Children(e, func(child expr.Expr) {
			size := p.parts(child)
			sum, most = min(sum+size, maxParts+1), max(most, size)
		})
		switch e := e.(type) {
		case *expr.Tuple, *expr.Object, *expr.Template:
			return sum
		case *expr.Call:
			if e.Name == "concat" {
				return sum
			}
		case *expr.Conditional:
			return most
		}
		if most > maxParts {
			return most
		}
		return 1
	})
}

// rewrites remembers how the parts of large expressions were rewritten.
type rewrites[K comparable] map[K]expr.Expr

// do calls rewrite for e, unless e is large and has been rewritten under the key.
func (r *rewrites[K]) do(key K, e expr.Expr, rewrite func() expr.Expr) expr.Expr {
	if done, ok := (*r)[key]; ok {
		return done
	}
	if *r == nil && expr.Exceeds(e, smallTree) {
		*r = rewrites[K]{}
	}
	rewritten := rewrite()
	if *r != nil {
		(*r)[key] = rewritten
	}
	return rewritten
}

// substitute puts what replacement gives in place of each symbol in e.
func substitute(e expr.Expr, replacement func(*expr.Symbol) expr.Expr) expr.Expr {
	var done rewrites[expr.Expr]
	var visit func(expr.Expr) expr.Expr
	visit = func(e expr.Expr) expr.Expr {
		if symbol, ok := e.(*expr.Symbol); ok {
			return replacement(symbol)
		}
		return done.do(e, e, func() expr.Expr { return expr.Rewrite(e, visit) })
	}
	return visit(e)
}
