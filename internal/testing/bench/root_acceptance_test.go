//go:build acceptance

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/bench/shape"
)

func TestAcceptanceEachEnginePlansAGivenRoot(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "state.tf"), []byte(`resource "null_resource" "a" { count = 3 }`), 0o600))
	for _, samples := range rootScenario(dir, shape.Shape{Kind: shape.Tree, Size: 3}).measure(t, effort{runs: 1})[0] {
		assert.Positive(t, samples[0].cpuSeconds)
	}
}
