package bundle_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pizza "github.com/corbel-iac/corbel/examples/pizza/provider"
	"github.com/corbel-iac/corbel/internal/provider/bundled"
	"github.com/corbel-iac/corbel/runtime/bundle"
)

// A mistake ends the process, so the tests run this binary again with a source and version to register.
func init() { registerFrom("REGISTER_IN_INIT") }

func registerFrom(variable string) {
	if source, version, ok := strings.Cut(os.Getenv(variable), " "); ok {
		bundle.Register(source, version, pizza.New)
	}
}

func TestImportedProviderIsRegistered(t *testing.T) {
	registerFrom("REGISTER_IN_TEST")
	require.NotEmpty(t, bundled.All())
	p := bundled.All()[0]
	assert.Equal(t, "example.com/shop/pizza 1.0.0", p.Source.String()+" "+p.Version)
	assert.Equal(t, "github.com/corbel-iac/corbel/examples/pizza/provider", p.Package)
}

func TestMistakesEndTheProgramAndNameTheLine(t *testing.T) {
	for setting, want := range map[string]string{
		"REGISTER_IN_INIT=a/b/c/d 1.0.0":                "a/b/c/d",
		"REGISTER_IN_INIT=shop/soup v1":                 `"v1" is not a version such as 1.0.0`,
		"REGISTER_IN_INIT=example.com/shop/pizza 2.0.0": "is already registered at",
		"REGISTER_IN_TEST=shop/soup 1.0.0":              "Move this call into an init function",
	} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=TestImportedProviderIsRegistered")
		cmd.Env = append(os.Environ(), setting)
		output, err := cmd.CombinedOutput()
		assert.EqualError(t, err, "exit status 1", setting)
		assert.Contains(t, string(output), want)
		assert.Contains(t, string(output), "bundle_test.go:22")
	}
}
