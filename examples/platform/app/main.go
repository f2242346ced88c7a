// App is the platform's second stack: a server that takes orders, a queue for them,
// and a function that stores a receipt for each in a bucket.
package main

import (
	_ "embed"
	"time"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/examples/platform"
	"github.com/corbel-iac/corbel/examples/platform/queue"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/cli"
)

func main() { cli.Main(Program) }

// Program declares the application in one environment.
func Program(s *infra.Scope) {
	env := platform.Enter(s, "app")
	network := infra.ReadStack[platform.Network](s, "network", env.State("network"))
	release := infra.SettingOr(s, "release", "stable", "The release that the server runs.")
	attempts := infra.Variable(s, "attempts", infra.Var[infra.Number]{Default: infra.Num(5), Description: "How often an order is tried."})
	infra.Validate(s, attempts, infra.AtMost(attempts, 1000), "SQS allows 1000 attempts at most.")

	orders := queue.New(s.Module("orders"), queue.Config{Name: env.Name("orders"), Timeout: time.Minute, Attempts: attempts})
	receipts := Receipts(s.Module("receipts"), env)
	Worker(s.Module("worker"), env, orders, receipts)
	server := Server(s.Module("server"), env, network, release, orders)

	infra.Export(s, "launch_template", server.ID)
}

// Receipts declares a bucket that refuses requests without TLS.
func Receipts(s *infra.Scope, env platform.Environment) *aws.S3Bucket {
	var protection infra.ResourceOption
	if env.KeepsData {
		protection = infra.PreventDestroy()
	}
	bucket := infra.Add(s, "this", aws.S3Bucket{Bucket: infra.Str(env.Name("receipts"))}, protection)
	infra.Add(s, "this", aws.S3BucketPolicy{Bucket: bucket.ID, Policy: platform.Policy(platform.Statement{
		Effect:    "Deny",
		Principal: "*",
		Action:    []string{"s3:*"},
		Resource:  infra.Format("%s/*", bucket.Arn),
		Condition: map[string]any{"Bool": map[string]string{"aws:SecureTransport": "false"}},
	})})
	return bucket
}

// Worker declares the function that turns orders into receipts.
func Worker(s *infra.Scope, env platform.Environment, orders *aws.SqsQueue, receipts *aws.S3Bucket) {
	role := infra.Add(s, "this", aws.IamRole{
		Name: infra.Str(env.Name("worker")),
		AssumeRolePolicy: platform.Policy(platform.Statement{
			Effect: "Allow", Action: []string{"sts:AssumeRole"}, Principal: map[string]string{"Service": "lambda.amazonaws.com"},
		}),
	})
	access := infra.Add(s, "this", aws.IamRolePolicy{Role: role.Name, Policy: platform.Policy(
		platform.Statement{Effect: "Allow", Action: []string{"sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"}, Resource: orders.Arn},
		platform.Statement{Effect: "Allow", Action: []string{"s3:PutObject"}, Resource: infra.Format("%s/*", receipts.Arn)},
	)})
	function := infra.Add(s, "this", aws.LambdaFunction{
		FunctionName: infra.Str(env.Name("worker")),
		Role:         role.Arn,
		Runtime:      infra.Str("python3.13"),
		Handler:      infra.Str("handler.handle"),
		Filename:     infra.Archive(s, "worker"),
		Environment:  &aws.LambdaFunction_Environment{Variables: infra.MapOf(map[string]infra.String{"RECEIPTS": receipts.Bucket})},
	})
	infra.Add(s, "orders", aws.LambdaEventSourceMapping{EventSourceArn: orders.Arn, FunctionName: function.Arn}, infra.DependsOn(access))
}

//go:embed user-data.sh.tftpl
var userData string

// Server declares how the servers that take orders are launched.
func Server(s *infra.Scope, env platform.Environment, network platform.Network, release string, orders *aws.SqsQueue) *aws.LaunchTemplate {
	group := infra.Add(s, "this", aws.SecurityGroup{Name: infra.Str(env.Name("server")), VpcID: network.VpcID})
	script := infra.Template(userData, map[string]any{"release": release, "queues": map[string]any{"orders": orders.URL}})
	return infra.Add(s, "this", aws.LaunchTemplate{
		Name:         infra.Str(env.Name("server")),
		ImageID:      infra.Str("resolve:ssm:/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64"),
		InstanceType: infra.Str(env.InstanceType),
		UserData:     infra.Base64Encode(script),
		NetworkInterfaces: infra.ListOf(aws.LaunchTemplate_NetworkInterfaces{
			SubnetID:       network.SubnetIDs.At(0),
			SecurityGroups: infra.ListOf(group.ID),
		}),
	})
}
