// Package vpc is a module that several examples share, as any Go package is shared.
package vpc

import (
	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/infra"
)

// Network is what other modules need of a VPC.
type Network struct {
	SubnetIDs       infra.List[infra.String]
	SecurityGroupID infra.String
}

// New declares a VPC with a public subnet in each zone, and a security group that opens the ports to the VPC itself.
func New(s *infra.Scope, cidr string, zones []string, ports ...int) Network {
	vpc := infra.Add(s, "this", aws.Vpc{CidrBlock: infra.Str(cidr)})
	subnets := infra.Count(s, "public", len(zones), func(i infra.Number) aws.Subnet {
		return aws.Subnet{
			VpcID:            vpc.ID,
			CidrBlock:        infra.CIDRSubnet(vpc.CidrBlock, 8, i),
			AvailabilityZone: infra.Index(infra.Strs(zones...), i),
		}
	})

	gateway := infra.Add(s, "this", aws.InternetGateway{VpcID: vpc.ID})
	routes := infra.Add(s, "public", aws.RouteTable{VpcID: vpc.ID})
	infra.Add(s, "internet", aws.Route{
		RouteTableID:         routes.ID,
		DestinationCidrBlock: infra.Str("0.0.0.0/0"),
		GatewayID:            gateway.ID,
	})
	infra.Count(s, "public", len(zones), func(i infra.Number) aws.RouteTableAssociation {
		return aws.RouteTableAssociation{SubnetID: infra.Index(subnets, i).ID, RouteTableID: routes.ID}
	})

	var rules []aws.SecurityGroup_Ingress
	for _, port := range ports {
		rules = append(rules, aws.SecurityGroup_Ingress{
			Protocol:   infra.Str("tcp"),
			FromPort:   infra.Num(port),
			ToPort:     infra.Num(port),
			CidrBlocks: infra.ListOf(vpc.CidrBlock),
		})
	}
	group := infra.Add(s, "internal", aws.SecurityGroup{
		Name:    infra.Str("internal"),
		VpcID:   vpc.ID,
		Ingress: infra.ListOf(rules...),
	})

	return Network{
		SubnetIDs:       infra.Transform(subnets, func(subnet aws.Subnet) infra.String { return subnet.ID }),
		SecurityGroupID: group.ID,
	}
}
