package twin

import (
	"path/filepath"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime"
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
func (tw *Twin) CorbelApply() *runtime.Result {
	tw.t.Helper()
	result, err := tw.corbel.Apply(tw.t.Context())
	require.NoError(tw.t, err, "Corbel's apply")
	return result
}

// CorbelDestroy destroys the stack with Corbel.
func (tw *Twin) CorbelDestroy() {
	tw.t.Helper()
	_, err := tw.corbel.Destroy(tw.t.Context())
	require.NoError(tw.t, err, "Corbel's destroy")
}

// CorbelPlan returns what Corbel would do.
func (tw *Twin) CorbelPlan() *runtime.Plan {
	tw.t.Helper()
	p, err := tw.corbel.Plan(tw.t.Context())
	require.NoError(tw.t, err, "Corbel's plan")
	return p
}

// CorbelPlanIsEmpty checks that Corbel would change no object and no output.
func (tw *Twin) CorbelPlanIsEmpty() {
	tw.t.Helper()
	if p := tw.CorbelPlan(); !p.Empty() {
		tw.t.Fatalf("Corbel's plan is not empty:\n%s", p)
	}
}
