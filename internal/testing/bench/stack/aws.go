package main

import (
	"fmt"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/bench/shape"
)

var regions = []string{"eu-central-1", "eu-west-1", "us-east-1", "us-west-2", "ap-northeast-1"}

func inRegion(i int) aws.Provider {
	return aws.Provider{Region: infra.Str(regions[i%len(regions)]), SkipMetadataAPICheck: infra.Str("true")}
}

func network(s *infra.Scope) {
	infra.Configure(s, inRegion(0))
	vpc := infra.Add(s, "main", aws.Vpc{CidrBlock: infra.Str("10.0.0.0/16")})
	infra.Add(s, "public", aws.Subnet{VpcID: vpc.ID, CidrBlock: infra.Str("10.0.1.0/24")})
}

func subnets(s *infra.Scope, wanted shape.Shape) {
	infra.Configure(s, inRegion(0))
	vpc := infra.Add(s, "main", aws.Vpc{CidrBlock: infra.Str("10.0.0.0/16")})
	for i := range wanted.Size {
		name := fmt.Sprint("s", i)
		tags := map[string]infra.String{"Name": infra.Str(name)}
		if wanted.Edited && i == wanted.Size/2 {
			tags["Team"] = infra.Str("payments")
		}
		block := fmt.Sprintf("10.0.%d.%d/26", i/4, i%4*64)
		infra.Add(s, name, aws.Subnet{VpcID: vpc.ID, CidrBlock: infra.Str(block), Tags: infra.MapOf(tags)})
	}
}

func aliases(s *infra.Scope, count int) {
	for i := range count {
		name := fmt.Sprint("account", i)
		infra.Add(s, name, aws.Vpc{CidrBlock: infra.Str("10.0.0.0/16")}, infra.Using(infra.Alias(s, name, inRegion(i))))
	}
}
