package golang

import (
	"strconv"

	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// maxParts limits the value that an expression builds. Putting a value
// into itself twice, over and over, makes it exponential in the size of the program.
const maxParts = 5_000_000

// bounded returns e, or an Invalid if its value is too large to work on.
func (p *Program) bounded(e expr.Expr) expr.Expr {
	if p.parts(e) > maxParts {
		return govalue.Invalid("written out, the value has more than "+strconv.Itoa(maxParts)+" parts",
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
