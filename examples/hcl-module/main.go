// Hcl-module calls a Terraform module, modules/site, through the package that
// corbel gen --module wrote for it. It writes a few files below the directory out:
//
//	go run ./examples/hcl-module apply
package main

import (
	"github.com/corbel-iac/corbel/examples/hcl-module/site"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/runtime/cli"
)

func main() { cli.Main(Program) }

// Program declares a site, a preview of it for each branch, and a file that names the release.
func Program(s *infra.Scope) {
	pages := infra.MapOf(map[string]site.Inputs_Pages{
		"index": {Title: infra.Str("Welcome"), Text: infra.Str("We sell corbels.")},
		"about": {Title: infra.Str("About us")},
	})
	live := site.New(s, "live", site.Inputs{Directory: infra.Str("out/live"), Pages: pages})

	infra.Add(s, "release", local.File{
		Filename: infra.Str("out/RELEASE"),
		Content:  infra.Format("%s %s\n", live.Release, live.Files.Get("index").Sha256),
	})

	previews := site.ForEach(s, "preview", infra.KeySet(infra.Strs("redesign", "sale")), func(branch, _ infra.String) site.Inputs {
		return site.Inputs{Directory: infra.Format("out/%s", branch), Pages: pages}
	})
	infra.Export(s, "sale", previews.Get("sale").Files.Get("index").Path)
}
