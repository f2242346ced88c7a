package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func TestGraph(t *testing.T) {
	g := synthtest.Synth(t, Program)

	g.AssertEdge("module.service.local_sensitive_file.settings", "random_password.token")
	g.AssertEdge("local_file.notes", "random_pet.release")
	g.AssertPath("local_file.notes", "module.service")
	g.AssertNoWarnings()

	api := synthtest.Resource[local.SensitiveFile](g, `module.service["api"].local_sensitive_file.settings`)
	assert.Equal(t, "out/api.json", synthtest.Value(g, api.Filename))
}
