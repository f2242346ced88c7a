package hcl_test

import (
	"fmt"
	"log"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
)

func ExampleRender() {
	graph, err := synth.Synth(func(s *infra.Scope) {
		pet := infra.Add(s, "host", random.Pet{})
		infra.Add(s, "settings", local.File{
			Filename: infra.Format("%s.json", pet.ID),
			Content:  infra.JSONEncode(map[string]any{"host": pet.ID, "key": infra.Sensitive(infra.Str("s3cret"))}),
		})
	})
	if err != nil {
		log.Fatal(err)
	}
	export, err := hcl.Render(graph)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(export.Files()["main.tf"])
	fmt.Println(export.SecretNames())
	// Output:
	// # Corbel generated main.tf. Change the Go program, not this file.
	//
	// resource "random_pet" "host" {}
	//
	// resource "local_file" "settings" {
	//   content = jsonencode({
	//     host = random_pet.host.id
	//     key  = var.local_file_settings_content_key
	//   })
	//
	//   filename = "${random_pet.host.id}.json"
	// }
	//
	// [local_file_settings_content_key]
}

func ExampleWithProvider() {
	graph, err := synth.Synth(func(s *infra.Scope) { infra.Add(s, "host", random.Pet{}) })
	if err != nil {
		log.Fatal(err)
	}
	export, err := hcl.Render(graph, hcl.WithProvider("registry.terraform.io/hashicorp/random", "3.9.0"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(export.Files()["versions.tf"])
	// Output:
	// # Corbel generated versions.tf. Change the Go program, not this file.
	//
	// terraform {
	//   required_version = ">= 1.11.0"
	//
	//   required_providers {
	//     random = {
	//       source  = "registry.terraform.io/hashicorp/random"
	//       version = "3.9.0"
	//     }
	//   }
	// }
}
