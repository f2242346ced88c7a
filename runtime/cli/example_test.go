package cli_test

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/runtime/cli"
)

// With this as its main function, a program has "go run . plan", "go run . apply" and the rest.
func ExampleMain() {
	cli.Main(func(s *infra.Scope) {
		infra.Configure(s, files.Provider{Root: infra.Str("site")})
		page := infra.Add(s, "index", files.File{Path: infra.Str("index.txt"), Content: infra.Str("hello\n")})
		infra.Export(s, "checksum", page.Checksum)
	})
}
