package main

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/cli"

	"example.com/shop/gen/aws"
)

func main() { cli.Main(Stack) }

// Stack starts with nothing but its provider.
func Stack(s *infra.Scope) {
	infra.Configure(s, aws.Provider{Region: infra.Str("eu-central-1"), SkipMetadataAPICheck: infra.Str("true")})
	// PASTE
}
