//go:build acceptance

package tf_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime"
)

// A state has one provider block for each resource, but a run can end while its instances have two.
func TestAcceptanceEitherEngineFinishesAMoveToProviderInstances(t *testing.T) {
	const object = "resource \"rec_object\" \"x\" {\ncount = 2\nname = \"x${count.index}\"\n"
	p := newPeers(t, t.TempDir(), includeHere)
	write(t, p.dir, "main.tf", requireRec+"provider \"rec\" { host = \"a\" }\n"+object+"}")
	p.corbelApply()
	write(t, p.dir, "main.tf", requireRec+byHost+object+"provider = rec.by[\"a\"]\n}")
	_, err := p.corbel().Apply(t.Context(), runtime.Target("rec_object.x[1]"))
	require.NoError(t, err)
	require.Contains(t, hosted{t, p.dir}.state(), "corbel_provider")

	assert.Empty(t, p.corbelPlan().pending())
	p.tofu.Run(t, "init")
	assert.Empty(t, p.tofuPlan().pending())
	p.corbelApply()
	assert.NotContains(t, hosted{t, p.dir}.state(), "corbel_provider")
}

// OpenTofu's state does not say where a provider pointed, so an object that an empty configuration cannot find may still exist.
func TestAcceptanceAnInstanceIsNotLeftBehindWithItsOldProvider(t *testing.T) {
	p := newPeers(t, t.TempDir(), includeHere)
	write(t, p.dir, "main.tf", requireRec+"provider \"rec\" { host = \"a\" }\nresource \"rec_object\" \"x\" {\nfor_each = toset([\"a\", \"old\"])\nname = each.key\n}")
	p.tofu.Run(t, "init")
	p.tofu.Run(t, "apply", "-auto-approve")
	write(t, p.dir, "main.tf", requireRec+byHost+onEachHost)
	_, err := p.corbel().Apply(t.Context())
	assert.ErrorContains(t, err, `does not find rec_object.x["old"], and the program does not configure it`)
}
