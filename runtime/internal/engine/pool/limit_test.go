package pool

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLimitOnProcessesIsAPositiveNumber(t *testing.T) {
	for text, want := range map[string]Limit{"": {8, false}, "3": {3, true}} {
		t.Setenv(limitVariable, text)
		limit, err := readLimit()
		require.NoError(t, err)
		assert.Equal(t, want, limit)
	}
	for _, text := range []string{"0", "-1", "many"} {
		t.Setenv(limitVariable, text)
		_, err := readLimit()
		assert.ErrorContains(t, err, "CORBEL_PROVIDER_PROCESSES is")
	}
}
