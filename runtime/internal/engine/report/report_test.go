package report_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/runtime/internal/engine/report"
)

func TestSecretsAreStruckOut(t *testing.T) {
	for _, c := range []struct{ secret, message, want string }{
		{"hunter22", "login hunter22@host failed", "login (sensitive value)@host failed"},
		{`a"b c/d`, `got "a\"b c/d" at ?p=a%22b+c%2Fd`, `got "(sensitive value)" at ?p=(sensitive value)`},
		{"line one\nline two\n", "bad key:\n  line two", "bad key:\n  (sensitive value)"},
		{"in", "invalid pin: in.", "invalid pin: (sensitive value)."},
		{"a", "Expected it to contain a valid Value, got: a.", "Expected it to contain a valid Value, got: (sensitive value)."},
		{"a", `Error: a name such as "a" or [a] is too short`, `Error: a name such as (sensitive value) or [(sensitive value)] is too short`},
		{"valid", "is not a valid name", "is not a valid name"},
		{"k7q", "the pin k7q is wrong", "the pin (sensitive value) is wrong"},
		{"", "nothing to hide", "nothing to hide"},
	} {
		r := report.New(report.Listener{})
		r.Add(diag.Diagnostic{Summary: c.message, Detail: c.message + " plain"})
		r.Conceal(cty.ObjectVal(map[string]cty.Value{"secret": cty.StringVal(c.secret).Mark(marks.Sensitive), "other": cty.StringVal("plain")}))
		assert.Equal(t, diag.List{{Summary: c.want, Detail: c.want + " plain"}}, r.Flush())
	}
}

func TestAWarningIsDeliveredOnce(t *testing.T) {
	warnings := 0
	r := report.New(report.Listener{Warn: func(diag.Diagnostic) { warnings++ }})
	for range 2 {
		assert.True(t, r.Add(diag.Warnf(diag.Pos{}, "deprecated")))
		assert.Empty(t, r.Flush())
	}
	assert.Equal(t, 1, warnings)
}
