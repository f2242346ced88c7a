//go:build acceptance

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/examples/platform"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/runtime"
	"github.com/corbel-iac/corbel/runtime/runtimetest"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

// TestAcceptanceWhatAChangeReplaces needs the AWS provider, but no account.
func TestAcceptanceWhatAChangeReplaces(t *testing.T) {
	t.Setenv("CORBEL_PLUGIN_DIR", lab.Mirror(t))
	t.Setenv("CORBEL_CACHE_DIR", lab.CacheDir(t))

	stack := runtimetest.Apply(t, Program, in("production")...)

	release := stack.Plan(Program, synthtest.Vars(map[string]any{"release": "2.4"}))
	for _, change := range release.Changes() {
		assert.False(t, change.Action.Deletes(), "%s would be destroyed, %s", change.Address, change.Why)
	}
	require.Len(t, release.Changes(), 1, release)
	assert.Equal(t, "module.server.aws_launch_template.this", release.Changes()[0].Address)

	elsewhere := stack.Plan(Program, synthtest.Given("data.terraform_remote_state.network", platform.Network{VpcID: infra.Str("vpc-2")}))
	require.Len(t, elsewhere.Changes(), 2, elsewhere)
	template, group := elsewhere.Changes()[0], elsewhere.Changes()[1]
	assert.Equal(t, runtime.DeleteThenCreate, group.Action)
	assert.Contains(t, group.Why, "vpc_id")
	assert.Equal(t, runtime.Update, template.Action)
	assert.Contains(t, template.Why, group.Address)
}
