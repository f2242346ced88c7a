package infra_test

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/random"
)

func ExampleForEachModule() {
	type Site struct {
		Name  infra.String
		Index *local.File
	}
	show(func(s *infra.Scope) {
		titles := infra.Variable(s, "titles", infra.Var[infra.Map[infra.String]]{Description: "By domain."})
		sites := infra.ForEachModule(s, "site", titles, func(s *infra.Scope, domain, title infra.String) Site {
			name := infra.Add(s, "name", random.Pet{}).ID
			index := infra.Add(s, "index", local.File{Filename: infra.Format("%s/%s.html", domain, name), Content: title})
			return Site{Name: name, Index: index}
		})
		infra.Add(s, "link", local.File{Filename: infra.Str("link"), Content: sites.Get("example.com").Index.Filename})
	})
	// Output:
	// # Corbel generated main.tf. Change the Go program, not this file.
	//
	// module "site" {
	//   source   = "./modules/site"
	//   for_each = var.titles
	//
	//   site_element = each.value
	//   site_key     = each.key
	// }
	//
	// resource "local_file" "link" {
	//   content  = module.site["example.com"].index.filename
	//   filename = "link"
	// }
}

func ExampleLocal() {
	show(func(s *infra.Scope) {
		settings := infra.Local(s, "settings", infra.JSONDecode(infra.File("settings.json")))
		infra.Add(s, "name", random.Pet{Prefix: infra.As[infra.String](settings.Get("team"))})
	})
	// Output:
	// # Corbel generated main.tf. Change the Go program, not this file.
	//
	// locals {
	//   settings = jsondecode(file("settings.json"))
	// }
	//
	// resource "random_pet" "name" {
	//   prefix = tostring(local.settings["team"])
	// }
}
