package twin

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/engine"
	"github.com/corbel-iac/corbel/internal/plan"
)

// Validate checks that OpenTofu finds the export formatted and valid. It configures no provider.
func (tw *Twin) Validate() {
	tw.t.Helper()
	tw.Tofu.Run(tw.t, "fmt", "-check", "-diff", "-recursive")
	tw.Tofu.Run(tw.t, "validate")
}

// HandOver takes a stack that Corbel has applied to OpenTofu and back: OpenTofu
// finds nothing to do and stores the state in its own way, and then Corbel
// finds nothing to do. No object is created or destroyed.
func (tw *Twin) HandOver() {
	tw.t.Helper()
	saved := filepath.Join(tw.t.TempDir(), "empty.tfplan")
	tw.TofuPlanIsEmpty("-out=" + saved)
	tw.Tofu.Run(tw.t, "apply", saved)
	tw.CorbelPlanIsEmpty()
}

// TofuApply applies the export with OpenTofu.
func (tw *Twin) TofuApply(flags ...string) {
	tw.t.Helper()
	tw.Tofu.Run(tw.t, append([]string{"apply", "-auto-approve"}, flags...)...)
}

// TofuDestroy destroys the stack with OpenTofu.
func (tw *Twin) TofuDestroy() {
	tw.t.Helper()
	tw.TofuApply("-destroy")
}

// TofuPlanIsEmpty checks that OpenTofu would change no object and no output.
func (tw *Twin) TofuPlanIsEmpty(flags ...string) {
	tw.t.Helper()
	if result := tw.Tofu.Try(tw.t, append([]string{"plan", "-detailed-exitcode"}, flags...)...); result.Code != 0 {
		tw.t.Fatalf("OpenTofu's plan is not empty (exit code %d):\n%s%s", result.Code, result.Stdout, result.Stderr)
	}
}

// CorbelApply applies the program with Corbel, in as many rounds as it takes.
func (tw *Twin) CorbelApply() *plan.Result {
	tw.t.Helper()
	return tw.corbelApply(plan.Normal)
}

// CorbelDestroy destroys the stack with Corbel.
func (tw *Twin) CorbelDestroy() {
	tw.t.Helper()
	tw.corbelApply(plan.Destroy)
}

func (tw *Twin) corbelApply(mode plan.Mode) *plan.Result {
	tw.t.Helper()
	result, err := tw.corbel.Apply(tw.t.Context(), engine.Request{Mode: mode}, func(*plan.Plan) error { return nil })
	require.NoError(tw.t, err, "Corbel's apply")
	return result
}

// CorbelPlan returns what Corbel would do.
func (tw *Twin) CorbelPlan() *plan.Plan {
	tw.t.Helper()
	p, err := tw.corbel.Plan(tw.t.Context(), engine.Request{})
	require.NoError(tw.t, err, "Corbel's plan")
	return p
}

// CorbelPlanIsEmpty checks that Corbel would change no object and no output.
func (tw *Twin) CorbelPlanIsEmpty() {
	tw.t.Helper()
	if p := tw.CorbelPlan(); !p.Empty() {
		tw.t.Fatalf("Corbel's plan is not empty:\n%s", describe(p))
	}
}

// describe shows values in full, marks included, since a mark alone can make a change.
func describe(p *plan.Plan) string {
	var text strings.Builder
	for _, change := range p.Changes {
		if change.Visible() {
			fmt.Fprintf(&text, "%v %s\n  before: %#v\n  after:  %#v\n", change.Action, change.Addr, change.Before, change.After)
		}
	}
	for _, output := range p.Outputs {
		if output.Action != plan.NoOp {
			fmt.Fprintf(&text, "%v output %s\n  before: %#v\n  after:  %#v\n", output.Action, output.Name, output.Before, output.After)
		}
	}
	for _, deferred := range p.Deferred {
		fmt.Fprintf(&text, "deferred %s: %s\n", deferred.Addr, deferred.Reason)
	}
	return text.String()
}
