package main

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/cli"

	"example.com/shop/gen/aws"
)

func main() { cli.Main(Stack) }

// Stack takes its endpoint and credentials from the environment.
func Stack(s *infra.Scope) {
	infra.Configure(s, aws.Provider{Region: infra.Str("eu-central-1"), SkipMetadataAPICheck: infra.Str("true")})

	vpc := infra.Add(s, "main", aws.Vpc{CidrBlock: infra.Str("10.42.0.0/16")})
	subnet := infra.Add(s, "public", aws.Subnet{
		VpcID:     vpc.ID,
		CidrBlock: infra.CIDRSubnet(vpc.CidrBlock, 8, 1),
	})
	infra.Export(s, "vpc_id", vpc.ID)
	infra.Export(s, "subnet_id", subnet.ID)
}
