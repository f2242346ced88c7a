// Package platform is what the stacks in network and app share: their environments,
// where their states are, and the outputs that cross from one to the other.
//
//	export TF_VAR_state_bucket=acme-states
//	go -C network run . apply --workspace staging
//	go -C app run . apply --workspace staging
package platform

import (
	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/backend/s3"
)

// Environment is all that differs between staging and production.
type Environment struct {
	Region, CIDR string
	Zones        int
	InstanceType string
	KeepsData    bool

	name, stateBucket string
}

var environments = map[string]Environment{
	"staging":    {Region: "eu-west-1", CIDR: "10.20.0.0/16", Zones: 1, InstanceType: "t3.small"},
	"production": {Region: "us-east-2", CIDR: "10.30.0.0/16", Zones: 3, InstanceType: "m7i.large", KeepsData: true},
}

// Enter sets a stack up for the environment that the workspace names.
func Enter(s *infra.Scope, stack string) Environment {
	env, known := environments[s.Workspace()]
	if !known {
		s.Errorf("there is no environment %q: use --workspace staging or production", s.Workspace())
	}
	env.name = s.Workspace()
	env.stateBucket = infra.Setting[string](s, "state_bucket", "The S3 bucket that keeps the states.")

	infra.StoreState(s, env.State(stack))
	infra.Configure(s, aws.Provider{Region: infra.Str(env.Region)})
	return env
}

// State is where a stack keeps its state. Each workspace has its own.
func (env Environment) State(stack string) infra.Backend {
	return s3.New(s3.Config{Bucket: env.stateBucket, Key: stack + ".tfstate", Region: "us-east-1"})
}

// Name keeps the objects of the environments apart.
func (env Environment) Name(what string) string { return "shop-" + env.name + "-" + what }

// Network is the outputs of the network stack.
type Network struct {
	infra.Object
	VpcID     infra.String
	SubnetIDs infra.List[infra.String]
}
