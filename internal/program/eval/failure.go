package eval

import (
	"cmp"
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

const (
	regenerate = "The bindings do not match the provider in use. Regenerate them with corbel gen, or pin the version that they were made from."
	withheld   = funcs.Withheld
)

// cause is the Extra of the failures that have been put in our words.
type cause struct {
	diag.Diagnostic
	// refused tells that try and can do not catch it. See funcs.Refusal.
	refused bool
}

// failure wraps a problem so that it can pass through HCL, which decides whether it counts:
// one in the branch not taken, or under try, does not.
func failure(problem diag.Diagnostic) *hcl.Diagnostic { return cause{Diagnostic: problem}.raise() }

func (c cause) raise() *hcl.Diagnostic {
	return &hcl.Diagnostic{Severity: hcl.DiagError, Summary: c.Summary, Detail: c.Detail, Extra: c}
}

// refuse is failure for a funcs.Refusal.
func refuse(err error) hcl.Diagnostics {
	refusal, _ := errors.AsType[funcs.Refusal](err)
	return hcl.Diagnostics{cause{refusal.Diagnostic, true}.raise()}
}

func isRefusal(raised *hcl.Diagnostic) bool {
	c, _ := raised.Extra.(cause)
	return c.refused
}

// adopt rewords the failures that HCL raised for the node at pos, and gives
// that position to those of its children that have none.
func adopt(failures hcl.Diagnostics, pos diag.Pos, function string, secret bool) hcl.Diagnostics {
	adopted := make(hcl.Diagnostics, len(failures))
	for i, raised := range failures {
		c, ours := raised.Extra.(cause)
		if !ours {
			c = reword(raised, secret)
			if function != "" {
				c.Summary = function + ": " + c.Summary
			}
		}
		c.Pos = cmp.Or(c.Pos, pos)
		adopted[i] = c.raise()
	}
	return adopted
}

func reword(raised *hcl.Diagnostic, secret bool) cause {
	problem := diag.Diagnostic{Summary: strings.ToLower(raised.Summary[:1]) + raised.Summary[1:], Detail: raised.Detail}
	if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](raised); ok {
		// A function's own diagnostics hold no secret.
		if refusal, ok := errors.AsType[funcs.Refusal](call.FunctionCallError()); ok {
			return cause{refusal.Diagnostic, true}
		}
		if own, ok := errors.AsType[diag.Diagnostic](call.FunctionCallError()); ok {
			return cause{Diagnostic: own}
		}
		if _, panicked := errors.AsType[function.PanicError](call.FunctionCallError()); panicked {
			problem.Detail = "The function has no result for these arguments."
		}
	}
	if secret {
		problem.Detail = withheld
	}
	return cause{Diagnostic: problem}
}

func report(failures hcl.Diagnostics) diag.List {
	problems := make(diag.List, len(failures))
	for i, raised := range failures {
		problems[i] = raised.Extra.(cause).Diagnostic
	}
	return problems.Sorted()
}
