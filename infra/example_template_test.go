package infra_test

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/random"
)

func ExampleTemplate() {
	show(func(s *infra.Scope) {
		pet := infra.Add(s, "host", random.Pet{})
		hosts := infra.Template(`# Made for ${name}
%{ for address in addresses ~}
${address} ${name}
%{ endfor ~}
`, map[string]any{"name": pet.ID, "addresses": []string{"10.0.0.1", "10.0.0.2"}})
		infra.Add(s, "hosts", local.File{Filename: infra.Str("hosts"), Content: hosts})
	})
	// Output:
	// # Corbel generated main.tf. Change the Go program, not this file.
	//
	// resource "random_pet" "host" {}
	//
	// resource "local_file" "hosts" {
	//   content = templatestring(
	//     "# Made for $${name}\n%%{ for address in addresses ~}\n$${address} $${name}\n%%{ endfor ~}\n",
	//     {
	//       addresses = ["10.0.0.1", "10.0.0.2"]
	//       name      = random_pet.host.id
	//     },
	//   )
	//
	//   filename = "hosts"
	// }
}

func ExampleTemplateFile() {
	show(func(s *infra.Scope) {
		pet := infra.Add(s, "host", random.Pet{})
		script := infra.TemplateFile("boot.sh.tftpl", map[string]any{"name": pet.ID, "port": 8080})
		infra.Add(s, "boot", local.File{Filename: infra.Str("boot.sh"), Content: script})
	})
	// Output:
	// # Corbel generated main.tf. Change the Go program, not this file.
	//
	// resource "random_pet" "host" {}
	//
	// resource "local_file" "boot" {
	//   content = tostring(templatefile("boot.sh.tftpl", {
	//     name = random_pet.host.id
	//     port = 8080
	//   }))
	//
	//   filename = "boot.sh"
	// }
}

func ExamplePluck() {
	show(func(s *infra.Scope) {
		common := infra.StrMap(map[string]string{"team": "shop"})
		pets := infra.ForEach(s, "host", infra.KeySet(infra.Strs("a", "b")), func(zone, _ infra.String) random.Pet {
			return random.Pet{Keepers: infra.With(common, "zone", zone)}
		})
		names := infra.Pluck(pets, func(pet random.Pet) infra.String { return pet.ID })
		infra.Add(s, "order", random.Shuffle{Input: names})
	})
	// Output:
	// # Corbel generated main.tf. Change the Go program, not this file.
	//
	// resource "random_pet" "host" {
	//   for_each = toset(["a", "b"])
	//
	//   keepers = merge({ team = "shop" }, { zone = each.key })
	// }
	//
	// resource "random_shuffle" "order" {
	//   input = [for pet in random_pet.host : pet.id]
	// }
}
