package eval

import (
	"cmp"
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/corbel-iac/corbel/internal/diag"
)

const (
	regenerate = "The bindings do not match the provider in use. Regenerate them with corbel gen, or pin the version that they were made from."
	withheld   = "The details are withheld because a sensitive value is involved."
)

// failure wraps a problem so that it can pass through HCL, which decides whether it counts:
// one in the branch not taken, or under try, does not.
func failure(problem diag.Diagnostic) *hcl.Diagnostic {
	return &hcl.Diagnostic{Severity: hcl.DiagError, Summary: problem.Summary, Detail: problem.Detail, Extra: problem}
}

// adopt rewords the failures that HCL raised for the node at pos, and gives
// that position to those of its children that have none.
func adopt(failures hcl.Diagnostics, pos diag.Pos, function string, secret bool) hcl.Diagnostics {
	adopted := make(hcl.Diagnostics, len(failures))
	for i, raised := range failures {
		problem, ours := raised.Extra.(diag.Diagnostic)
		if !ours {
			problem = reword(raised, function, secret)
		}
		problem.Pos = cmp.Or(problem.Pos, pos)
		adopted[i] = failure(problem)
	}
	return adopted
}

func reword(raised *hcl.Diagnostic, name string, secret bool) diag.Diagnostic {
	problem := diag.Diagnostic{Summary: strings.ToLower(raised.Summary[:1]) + raised.Summary[1:], Detail: raised.Detail}
	if name != "" {
		problem.Summary = name + ": " + problem.Summary
	}
	if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](raised); ok {
		if _, panicked := errors.AsType[function.PanicError](call.FunctionCallError()); panicked {
			problem.Detail = "The function has no result for these arguments."
		}
	}
	if secret {
		problem.Detail = withheld
	}
	return problem
}

func report(failures hcl.Diagnostics) diag.List {
	problems := make(diag.List, len(failures))
	for i, raised := range failures {
		problems[i] = raised.Extra.(diag.Diagnostic)
	}
	return problems.Sorted()
}
