// Eks makes a cluster, its nodes and a database, and then, in the same apply,
// configures the kubernetes provider from the cluster and tells its workloads
// where the database is. The provider gets its token from the aws command.
//
// The AWS side is tested against moto, and the workloads against a local API
// server whose address takes the place of the cluster's. That the provider
// reaches a real EKS cluster is only validated.
package main

import (
	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/examples/gen/kubernetes"
	"github.com/corbel-iac/corbel/examples/network/vpc"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/runtime/cli"
)

const region = "eu-west-2"

func main() { cli.Main(Program) }

// Program declares the platform, and the workloads on it.
func Program(s *infra.Scope) {
	cluster, database := Platform(s)
	Workloads(s, cluster.Name, cluster.Endpoint, cluster.CertificateAuthority.At(0).Data, database)
}

// Platform declares all that is in AWS.
func Platform(s *infra.Scope) (*aws.EksCluster, *aws.DBInstance) {
	infra.Configure(s, aws.Provider{Region: infra.Str(region)})
	network := vpc.New(s.Module("vpc"), "10.20.0.0/16", []string{region + "a", region + "b"}, 5432)

	controlRole, controlPolicies := Role(s, "control", "eks.amazonaws.com", "AmazonEKSClusterPolicy")
	cluster := infra.Add(s, "this", aws.EksCluster{
		Name:      infra.Str("fleet"),
		RoleArn:   controlRole.Arn,
		VpcConfig: &aws.EksCluster_VpcConfig{SubnetIDs: network.SubnetIDs},
	}, infra.DependsOn(controlPolicies))

	// No reference leads to the policies, yet nodes cannot join without them.
	nodeRole, nodePolicies := Role(s, "nodes", "ec2.amazonaws.com",
		"AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryReadOnly")
	infra.Add(s, "batch", aws.EksNodeGroup{
		ClusterName:   cluster.Name,
		NodeGroupName: infra.Str("batch"),
		NodeRoleArn:   nodeRole.Arn,
		SubnetIDs:     network.SubnetIDs,
		ScalingConfig: &aws.EksNodeGroup_ScalingConfig{MinSize: infra.Num(1), DesiredSize: infra.Num(1), MaxSize: infra.Num(3)},
	}, infra.DependsOn(nodePolicies), infra.IgnoreChanges(func(self *aws.EksNodeGroup) infra.Fields {
		// An autoscaler owns the size, and moto invents remote access.
		return infra.Fields{self.ScalingConfig.DesiredSize, self.RemoteAccess}
	}))

	subnets := infra.Add(s, "orders", aws.DBSubnetGroup{Name: infra.Str("orders"), SubnetIDs: network.SubnetIDs})
	database := infra.Add(s, "orders", aws.DBInstance{
		Identifier:          infra.Str("orders"),
		DBName:              infra.Str("orders"),
		Engine:              infra.Str("postgres"),
		InstanceClass:       infra.Str("db.t4g.micro"),
		AllocatedStorage:    infra.Num(20),
		DBSubnetGroupName:   subnets.Name,
		VpcSecurityGroupIDs: infra.ListOf(network.SecurityGroupID),
		Username:            infra.Str("owner"),
		Password:            infra.Add(s, "owner", random.Password{Length: infra.Num(24), Special: infra.False}).Result,
		SkipFinalSnapshot:   infra.True,
	})
	return cluster, database
}

// Role declares a role that an AWS service may assume, and attaches managed policies to it.
func Role(s *infra.Scope, name, service string, policies ...string) (*aws.IamRole, infra.Map[aws.IamRolePolicyAttachment]) {
	role := infra.Add(s, name, aws.IamRole{
		Name: infra.Str("fleet-" + name),
		AssumeRolePolicy: infra.JSONEncode(map[string]any{
			"Version": "2012-10-17",
			"Statement": []map[string]any{{
				"Effect":    "Allow",
				"Action":    "sts:AssumeRole",
				"Principal": map[string]string{"Service": service},
			}},
		}),
	})
	return role, infra.ForEach(s, name, infra.KeySet(infra.Strs(policies...)), func(policy, _ infra.String) aws.IamRolePolicyAttachment {
		return aws.IamRolePolicyAttachment{Role: role.Name, PolicyArn: infra.Format("arn:aws:iam::aws:policy/%s", policy)}
	})
}

// Workloads declares what is in the cluster. Its provider's settings are not
// known at first, so the plan shows it as deferred to a second round.
func Workloads(s *infra.Scope, cluster, endpoint, encodedCA infra.String, database *aws.DBInstance) {
	infra.Configure(s, kubernetes.Provider{
		Host:                 endpoint,
		ClusterCaCertificate: infra.Base64Decode(encodedCA),
		Exec: infra.ListOf(kubernetes.Provider_Exec{
			APIVersion: infra.Str("client.authentication.k8s.io/v1beta1"),
			Command:    infra.Str("aws"),
			Args:       infra.Concat(infra.Strs("eks", "get-token", "--region", region, "--cluster-name"), infra.ListOf(cluster)),
		}),
	})
	namespace := infra.Add(s, "orders", kubernetes.NamespaceV1{
		Metadata: &kubernetes.NamespaceV1_Metadata{Name: infra.Str("orders")},
	})
	infra.Add(s, "database", kubernetes.ConfigMapV1{
		Metadata: &kubernetes.ConfigMapV1_Metadata{Name: infra.Str("database"), Namespace: namespace.Metadata.Name},
		Data: infra.MapOf(map[string]infra.String{
			"host": database.Address,
			"port": infra.ToString(database.Port),
			"name": database.DBName,
		}),
	})
}
