package draw_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/draw"
)

func TestTextTellsWhatNeedsAResource(t *testing.T) {
	graph, err := synth.Synth(func(s *infra.Scope) {
		a := infra.Add(s, "a", terraform.Data{})
		b := infra.Add(s, "b", terraform.Data{Input: infra.AnyOf(a.ID)})
		c := infra.Add(s, "c", terraform.Data{TriggersReplace: infra.AnyOf(infra.Local(s, "id", b.ID))})
		infra.Add(s, "apart", terraform.Data{Input: infra.AnyOf(a.ID)})
		infra.Export(s, "id", c.ID)
	})
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, draw.Write(&text, graph, draw.Options{Format: draw.Text, Focus: "terraform_data.b", View: draw.Plan}))
	assert.Equal(t, `terraform_data.b

Needed by 2:
  terraform_data.c: needs terraform_data.b in triggers_replace
  output.id: needs terraform_data.c in value

Needs 2:
  provider.terraform: for terraform_data.b as its provider
  terraform_data.a: for terraform_data.b in input
`, regexp.MustCompile(`(\S)  +`).ReplaceAllString(regexp.MustCompile(` \(text_test\.go:\d+\)`).ReplaceAllString(text.String(), ""), "$1: "))
	assert.Contains(t, text.String(), "terraform_data.c (text_test.go:")
	assert.ErrorContains(t, draw.Write(&text, graph, draw.Options{Format: draw.Text, View: draw.Waves}), "no text form")
}
