// Stack is the Corbel program that the benchmark runs and exports.
package main

import (
	"strconv"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/bench/shape"
	"github.com/corbel-iac/corbel/providers/null"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/providers/time"
	"github.com/corbel-iac/corbel/runtime/cli"
)

func main() { cli.Main(program) }

func program(s *infra.Scope) {
	switch wanted := shape.FromEnvironment(); wanted.Kind {
	case shape.AWS:
		network(s)
	case shape.Subnets:
		subnets(s, wanted)
	case shape.Aliases:
		aliases(s, wanted.Size)
	default:
		linked(s, wanted)
	}
}

func linked(s *infra.Scope, wanted shape.Shape) {
	ids := make([]infra.String, wanted.Size)
	for i := range ids {
		name, parent := "r"+strconv.Itoa(i), infra.Str("none")
		if i > 0 {
			parent = ids[wanted.Parent(i)]
		}
		triggers := infra.MapOf(map[string]infra.String{"parent": parent})
		switch wanted.Kind {
		case shape.Free:
			ids[i] = infra.Add(s, name, terraform.Data{TriggersReplace: infra.AnyOf(triggers)}).ID
		case shape.Delays:
			ids[i] = infra.Add(s, name, time.Sleep{Triggers: triggers, CreateDuration: infra.Str(shape.Delay(i).String())}).ID
		default:
			ids[i] = infra.Add(s, name, null.Resource{Triggers: triggers}).ID
		}
	}
}
