package suggest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlySlipsGetASuggestion(t *testing.T) {
	known := slices.Values([]string{"zones", "zone", "a", "deletion_protection"})
	for name, want := range map[string]string{
		"zoens":            `Did you mean "zone"?`,
		"zoness":           `Did you mean "zones"?`,
		"deletion_protect": `Did you mean "deletion_protection"?`,
		"region":           "",
		"b":                "",
	} {
		assert.Equal(t, want, DidYouMean(name, known), name)
	}
	assert.Empty(t, DidYouMean("a", slices.Values([]string(nil))))
}
