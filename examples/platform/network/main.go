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
	available := infra.Read(s, "here", aws.DataAvailabilityZones{State: infra.Str("available")})
	zones := infra.Slice(available.Names, 0, env.Zones)
	subnets := infra.ForEach(s, "zone", infra.KeySet(zones), func(zone, _ infra.String) aws.Subnet {
		return aws.Subnet{VpcID: vpc.ID, AvailabilityZone: zone, CidrBlock: infra.CIDRSubnet(vpc.CidrBlock, 8, infra.IndexOf(zones, zone))}
	})

	ids := infra.Collect(subnets, func(_ infra.String, subnet aws.Subnet) infra.String { return subnet.ID })
	infra.ExportAll(s, platform.Network{VpcID: vpc.ID, SubnetIDs: ids})
}
