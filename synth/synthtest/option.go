package synthtest

import (
	"maps"
	"runtime"

	"github.com/corbel-iac/corbel/internal/scenario"
)

// Option says what a program is run for. Of two that disagree, the later wins.
type Option scenario.Option

// Vars gives settings and variables their values, in place of their defaults. A variable's
// is read as by [infra.AnyOf]. A variable that has neither a value nor a default is unknown.
func Vars(values map[string]any) Option {
	return Option(scenario.Set(func(s *scenario.Scenario) { maps.Copy(s.Vars, values) }))
}

// Workspace names the workspace that the program sees, in place of "default".
func Workspace(name string) Option {
	return Option(scenario.Set(func(s *scenario.Scenario) { s.Workspace = name }))
}

// Given supplies what only a provider or another stack would know:
//
//	synthtest.Given("data.aws_ami.ubuntu", aws.DataAmi{ID: infra.Str("ami-1")})
//	synthtest.Given("module.vpc.aws_vpc.this", map[string]any{"id": "vpc-1"})
//	synthtest.Given("data.terraform_remote_state.network", Network{VpcID: infra.Str("vpc-1")})
//
// The attributes are a struct of the bindings or a map, and for another stack its outputs. They fill
// what the program leaves unset. An address without keys stands for all instances, and
// a type, such as "data.aws_region", for all that have it, in any module.
func Given(address string, attributes any) Option {
	given := scenario.Given{Address: address, Value: attributes}
	_, given.Pos.File, given.Pos.Line, _ = runtime.Caller(1)
	return Option(scenario.Set(func(s *scenario.Scenario) { s.Given = append(s.Given, given) }))
}

// Placeholders lets [Value] take a string that nobody has given to be its own reference,
// such as "${module.orders.aws_sqs_queue.this.arn}". Conditions and instances never rest on one.
func Placeholders() Option {
	return Option(scenario.Set(func(s *scenario.Scenario) { s.Placeholders = true }))
}
