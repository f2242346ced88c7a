// Network is the platform's first stack: a VPC with a subnet in each zone.
package main

import (
	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/examples/platform"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/cli"
)

func main() { cli.Main(Program) }

// Program declares the network of one environment.
func Program(s *infra.Scope) {
	env := platform.Enter(s, "network")

	vpc := infra.Add(s, "this", aws.Vpc{CidrBlock: infra.Str(env.CIDR)})
	var subnets []infra.String
	for i, zone := range env.Zones {
		subnet := infra.Add(s, zone, aws.Subnet{
			VpcID:            vpc.ID,
			CidrBlock:        infra.CIDRSubnet(vpc.CidrBlock, 8, i),
			AvailabilityZone: infra.Str(env.Region + zone),
		})
		subnets = append(subnets, subnet.ID)
	}

	infra.ExportAll(s, platform.Network{VpcID: vpc.ID, SubnetIDs: infra.ListOf(subnets...)})
}
