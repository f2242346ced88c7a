//go:build acceptance

package draw_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/synth/draw"
)

func TestAcceptanceGraphvizReadsTheDOT(t *testing.T) {
	var complaints strings.Builder
	dot := exec.Command("dot", "-Tsvg")
	dot.Stdin, dot.Stderr = strings.NewReader(drawn(t, shop, draw.Options{View: draw.Plan, Changes: awkward})), &complaints
	svg, err := dot.Output()
	require.NoError(t, err, "scripts/install-tools installs Graphviz\n%s", &complaints)
	assert.NotContains(t, complaints.String(), "Warning")
	assert.Subset(t, textsOf(t, string(svg), "text"), []string{awkwardModule, "module.web", "name, value", "rec.inside"})
}
