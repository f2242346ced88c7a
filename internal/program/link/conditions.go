package link

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// settleKnownConditions decides and drops the conditions that refer to nothing, which
// Terraform refuses. A module cannot tell that its caller passed it a literal.
func settleKnownConditions(c *program.Config) (problems diag.List) {
	for _, r := range c.Resources {
		for _, conditions := range []*[]program.Condition{&r.Lifecycle.Preconditions, &r.Lifecycle.Postconditions} {
			*conditions = slices.DeleteFunc(*conditions, func(condition program.Condition) bool {
				if contains(condition.Holds, isOpen) {
					return false
				}
				problems = append(problems, settle(condition).At(condition.Pos, r.Addr.String())...)
				return true
			})
		}
	}
	return append(problems, settleKnownChecks(c)...)
}

func settle(condition program.Condition) diag.List {
	if contains(condition.Holds, readsMachine) {
		return diag.List{diag.Errorf(condition.Pos, "the condition refers to no resource or variable").
			Mend("Check the file in plain Go, or take its path from a variable.")}
	}
	scope := eval.New("").Scope(eval.Unknowns{})
	holds, problems := scope.Value(condition.Holds)
	if holds, _ = holds.Unmark(); !holds.IsKnown() || holds.RawEquals(cty.True) {
		return problems
	}
	failure := diag.Errorf(condition.Pos, "the condition does not hold").Mend("Change the values that it is made from.")
	if !contains(condition.Message, isOpen) && !contains(condition.Message, readsMachine) {
		if text, _ := scope.Value(condition.Message); !text.IsMarked() && text.IsKnown() && !text.IsNull() {
			failure.Summary += ": " + text.AsString()
		}
	}
	return diag.List{failure}
}

func contains(e expr.Expr, matches func(expr.Expr) bool) (found bool) {
	expr.Walk(e, func(e expr.Expr) bool {
		found = found || matches(e)
		return !found
	})
	return found
}

// isOpen recognizes what synth cannot work out.
func isOpen(e expr.Expr) bool {
	switch e := e.(type) {
	case *expr.Ref, *expr.Var, *expr.Named, *expr.ModuleRef, *expr.Context, *expr.Applying, *expr.Invalid:
		return true
	case *expr.Symbol:
		return e.Role != expr.LoopKey && e.Role != expr.LoopValue
	default:
		return false
	}
}

func readsMachine(e expr.Expr) bool {
	call, ok := e.(*expr.Call)
	return ok && (funcs.Named(call.Name).ReadsMachine || call.Provider != nil)
}
