package infra_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
)

func TestMisuseDoesNotCompile(t *testing.T) {
	const file = "testdata/misuse/misuse.go"
	out, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-e", "./"+file).CombinedOutput()
	require.Error(t, err)
	refused := 0
	for i, line := range strings.Split(readFile(t, file), "\n") {
		wrong := strings.Contains(line, "// wrong")
		assert.Equal(t, wrong, strings.Contains(string(out), fmt.Sprintf("misuse.go:%d:", i+1)), "%s\n%s", line, out)
		if wrong {
			refused++
		}
	}
	assert.Positive(t, refused)
}

func TestOutputsRefuseToBeMarshalled(t *testing.T) {
	for _, value := range []any{infra.Str("a"), infra.Strs("a"), infra.MapOf[infra.Bool](nil), infra.AnyOf(1)} {
		_, err := json.Marshal(map[string]any{"key": value})
		assert.ErrorContains(t, err, "infra.JSONEncode", "%T", value)
	}
}
