package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

var settings = map[string]any{"state_bucket": "states"}

func TestProductionHasItsOwnNames(t *testing.T) {
	g := synthtest.Synth(t, Program, synthtest.Workspace("production"), synthtest.Vars(settings))

	bucket := synthtest.Resource[aws.S3Bucket](g, "module.receipts.aws_s3_bucket.this")
	assert.Equal(t, "shop-production-receipts", synthtest.Value(g, bucket.Bucket))
	g.AssertEdge("module.server.aws_security_group.this", "data.terraform_remote_state.network")
	g.AssertNoWarnings()
}

func TestAnUnknownEnvironmentIsRefused(t *testing.T) {
	_, err := synth.Synth(Program, synth.Workspace("prod"), synth.Settings(settings))
	assert.ErrorContains(t, err, `there is no environment "prod"`)
}
