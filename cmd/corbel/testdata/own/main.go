package main

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/cli"

	"example.com/shop/gen/greeter"
)

func main() { cli.Main(Stack) }

func Stack(s *infra.Scope) {
	greeting := infra.Read(s, "world", greeter.DataGreeting{Name: infra.Str("world")})
	infra.Export(s, "text", greeting.Text)
}
