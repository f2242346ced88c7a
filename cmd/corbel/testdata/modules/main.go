package main

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/runtime/cli"

	"example.com/shop/gen/kit"
	"example.com/shop/gen/part"
)

func main() { cli.Main(Stack) }

// Stack calls a registry's module from Go and from HCL, and one from git.
func Stack(s *infra.Scope) {
	tf.Include(s, "legacy")
	first := kit.New(s, "first", kit.Inputs{Name: infra.Str("first")})
	parts := part.Count(s, "part", 2, func(i infra.Number) part.Inputs {
		return part.Inputs{Name: infra.Format("%s-%d", first.Greeting, i)}
	})
	infra.Export(s, "greeting", parts.At(1).Greeting)
}
