// This program describes infrastructure. To see what it would change, run: go run . plan
package main

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/runtime/cli"
)

func main() { cli.Main(Program) }

// Program declares two files. The files provider is compiled in, so nothing is downloaded.
// For any other provider, generate bindings: go tool corbel gen hashicorp/aws --out gen/aws
func Program(s *infra.Scope) {
	infra.Configure(s, files.Provider{Root: infra.Str("out")})

	greeting := infra.Add(s, "greeting", files.File{
		Path:    infra.Str("hello.txt"),
		Content: infra.Str("Hello from Corbel.\n"),
	})

	// Using the greeting's attributes is all it takes to come after it.
	infra.Add(s, "checksums", files.File{
		Path:    infra.Str("SHA256SUMS"),
		Content: infra.Format("%s  %s\n", greeting.Checksum, greeting.Path),
	})

	infra.Export(s, "greeting_file", greeting.FullPath)
}
