package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

var production = []synthtest.Option{
	synthtest.Workspace("production"),
	synthtest.Vars(map[string]any{"state_bucket": "states"}),
	synthtest.Given("data.aws_availability_zones.here", aws.DataAvailabilityZones{
		Names: infra.Strs("us-east-2a", "us-east-2b", "us-east-2c", "us-east-2d"),
	}),
}

func TestProductionHasThreeSubnets(t *testing.T) {
	g := synthtest.Synth(t, Program, production...)

	assert.Len(t, g.Instances("aws_subnet.zone"), 3)
	last := synthtest.Resource[aws.Subnet](g, `aws_subnet.zone["us-east-2c"]`)
	assert.Equal(t, "10.30.2.0/24", synthtest.Value(g, last.CidrBlock))
}

func TestOtherStacksGetTheIDs(t *testing.T) {
	g := synthtest.Synth(t, Program, append(production, synthtest.Given("aws_vpc.this", aws.Vpc{ID: infra.Str("vpc-1")}))...)

	assert.Equal(t, "vpc-1", synthtest.Value(g, synthtest.Output[infra.String](g, "vpc_id")))
	assert.Len(t, synthtest.Items(g, synthtest.Output[infra.List[infra.String]](g, "subnet_ids")), 3)
}

func TestNoAddressIsLost(t *testing.T) {
	synthtest.Synth(t, Program, production...).AssertAddresses("testdata/production.txt")
}
