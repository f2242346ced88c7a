package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func TestEachRegionHasItsOwnProvider(t *testing.T) {
	regions := []string{"us-west-2", "ap-northeast-1", "sa-east-1"}
	g := synthtest.Synth(t, Program(regions...))

	g.AssertCount("aws_s3_bucket", 4)
	g.AssertProvider("module.home.aws_s3_bucket.this", "aws")
	for _, region := range regions {
		address := "module." + region + ".aws_s3_bucket.this"
		g.AssertProvider(address, "aws."+region)
		g.AssertParallel("module."+region, "module.home")
		assert.Equal(t, "corbel-ledger-"+region, synthtest.Value(g, synthtest.Resource[aws.S3Bucket](g, address).Bucket))
	}
	g.AssertNoWarnings()
}

func TestHCL(t *testing.T) {
	synthtest.Synth(t, Program("us-west-2")).AssertGolden("testdata/hcl")
}
