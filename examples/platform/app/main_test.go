package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/examples/platform"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

// in gives the options for one environment.
func in(workspace string, more ...synthtest.Option) []synthtest.Option {
	return append([]synthtest.Option{
		synthtest.Workspace(workspace),
		synthtest.Vars(map[string]any{"state_bucket": "states"}),
		synthtest.Given("data.terraform_remote_state.network", platform.Network{VpcID: infra.Str("vpc-1"), SubnetIDs: infra.Strs("subnet-1")}),
	}, more...)
}

func TestProductionHasItsOwnNames(t *testing.T) {
	g := synthtest.Synth(t, Program, in("production")...)

	bucket := synthtest.Resource[aws.S3Bucket](g, "module.receipts.aws_s3_bucket.this")
	assert.Equal(t, "shop-production-receipts", synthtest.Value(g, bucket.Bucket))
	g.AssertNoWarnings()
}

func TestTheGroupIsInTheNetworksVPC(t *testing.T) {
	g := synthtest.Synth(t, Program, in("production")...)

	group := synthtest.Resource[aws.SecurityGroup](g, "module.server.aws_security_group.this")
	assert.Equal(t, "vpc-1", synthtest.Value(g, group.VpcID))
}

func TestAnOrderIsTriedFiveTimes(t *testing.T) {
	g := synthtest.Synth(t, Program, in("production", synthtest.Placeholders())...)

	redrive := synthtest.Resource[aws.SqsQueueRedrivePolicy](g, "module.orders.aws_sqs_queue_redrive_policy.this")
	assert.JSONEq(t, `{"maxReceiveCount": 5, "deadLetterTargetArn": "${module.orders.aws_sqs_queue.dead.arn}"}`,
		synthtest.Value(g, redrive.RedrivePolicy))
}

func TestTheServerKnowsItsQueue(t *testing.T) {
	url := synthtest.Given("module.orders.aws_sqs_queue.this", aws.SqsQueue{URL: infra.Str("https://sqs.test/orders")})
	g := synthtest.Synth(t, Program, in("production", url)...)

	server := synthtest.Resource[aws.LaunchTemplate](g, "module.server.aws_launch_template.this")
	assert.Contains(t, synthtest.Value(g, infra.Base64Decode(server.UserData)), "ORDERS_QUEUE=https://sqs.test/orders\n")
}

func TestOnlyProductionProtectsItsReceipts(t *testing.T) {
	const bucket = "module.receipts.aws_s3_bucket.this"
	assert.True(t, synthtest.Synth(t, Program, in("production")...).Lifecycle(bucket).PreventDestroy)
	assert.False(t, synthtest.Synth(t, Program, in("staging")...).Lifecycle(bucket).PreventDestroy)
}

func TestWrongInputsAreRefused(t *testing.T) {
	attempts := func(n int) synthtest.Option { return synthtest.Vars(map[string]any{"attempts": n}) }
	synthtest.AssertRefused(t, Program, "SQS allows 1000 attempts at most.", in("staging", attempts(2000))...)
	synthtest.AssertRefused(t, Program, "A message needs at least one attempt.", in("staging", attempts(0))...)
	synthtest.AssertRefused(t, Program, `there is no environment "prod"`, in("prod")...)
}

func TestNoAddressIsLost(t *testing.T) {
	synthtest.Synth(t, Program, in("production")...).AssertAddresses("testdata/production.txt")
}
