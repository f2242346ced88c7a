// Network is a VPC module that feeds two others, a server and a database, which
// are built at the same time. All of it is tested against moto, which stands in
// for the AWS APIs and runs neither the server nor the database.
package main

import (
	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/examples/network/vpc"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/runtime/cli"
)

func main() { cli.Main(Program) }

// Program declares the three modules.
func Program(s *infra.Scope) {
	infra.Configure(s, aws.Provider{Region: infra.Str("eu-west-1")})
	size := infra.Variable(s, "instance_type", infra.Var[infra.String]{Default: infra.Str("t3.small")})

	network := vpc.New(s.Module("vpc"), "10.10.0.0/16", []string{"eu-west-1a", "eu-west-1b"}, 443, 5432)
	server := Server(s.Module("server"), network, size)
	database := Database(s.Module("database"), network)

	infra.Export(s, "server_ip", server.PrivateIP)
	infra.Export(s, "database_endpoint", database.Endpoint)
	infra.Export(s, "database_password", database.Password)
}

// Server declares an instance of the newest Amazon Linux. A newer image does not replace it.
func Server(s *infra.Scope, network vpc.Network, size infra.String) *aws.Instance {
	image := infra.Read(s, "linux", aws.DataAmi{
		MostRecent: infra.True,
		Owners:     infra.Strs("amazon"),
		Filter:     infra.ListOf(aws.DataAmi_Filter{Name: infra.Str("name"), Values: infra.Strs("al2023-ami-2023*-x86_64")}),
	})
	return infra.Add(s, "this", aws.Instance{
		Ami:                 image.ID,
		InstanceType:        size,
		SubnetID:            network.SubnetIDs.At(0),
		VpcSecurityGroupIDs: infra.ListOf(network.SecurityGroupID),
		Tags:                infra.StrMap(map[string]string{"Name": "shop"}),
	}, infra.IgnoreChanges(func(self *aws.Instance) infra.Fields { return infra.Fields{self.Ami} }))
}

// Database declares PostgreSQL in all of the network's subnets.
func Database(s *infra.Scope, network vpc.Network) *aws.DBInstance {
	password := infra.Add(s, "owner", random.Password{Length: infra.Num(24), Special: infra.False})
	subnets := infra.Add(s, "this", aws.DBSubnetGroup{Name: infra.Str("shop"), SubnetIDs: network.SubnetIDs})
	return infra.Add(s, "this", aws.DBInstance{
		Identifier:          infra.Str("shop"),
		Engine:              infra.Str("postgres"),
		InstanceClass:       infra.Str("db.t4g.micro"),
		AllocatedStorage:    infra.Num(20),
		Username:            infra.Str("owner"),
		Password:            password.Result,
		DBSubnetGroupName:   subnets.Name,
		VpcSecurityGroupIDs: infra.ListOf(network.SecurityGroupID),
		SkipFinalSnapshot:   infra.True,
	})
}
