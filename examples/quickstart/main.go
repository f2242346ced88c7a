// Quickstart writes two small sites and a list of their checksums below the
// directory out. Its provider is compiled in, so it needs nothing but Go:
//
//	go run ./examples/quickstart apply
package main

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/runtime/cli"
)

func main() { cli.Main(Program) }

// Program declares the sites, each with a provider of its own.
func Program(s *infra.Scope) {
	infra.Configure(s, files.Provider{Root: infra.Str("out")})

	var lines []infra.String
	for _, stage := range []string{"staging", "production"} {
		there := infra.Alias(s, stage, files.Provider{Root: infra.Str("out/" + stage)})
		page := Site(s.Module(stage, infra.Using(there)), stage)
		lines = append(lines, infra.Format("%s  %s\n", page.Checksum, page.FullPath))
	}

	// The references in lines make this file wait for both pages.
	sums := infra.Add(s, "sums", files.File{
		Path:    infra.Str("SHA256SUMS"),
		Content: infra.Join("", infra.ListOf(lines...)),
	})
	infra.Export(s, "checksums", sums.FullPath)
}

// Site is a module: a function that takes a scope.
func Site(s *infra.Scope, stage string) *files.File {
	public := infra.Add(s, "public", files.Directory{Path: infra.Str("public")})
	return infra.Add(s, "page", files.File{
		Path:    infra.Format("%s/index.html", public.Path),
		Content: infra.Format("<h1>Hello from %s</h1>\n", stage),
	})
}
