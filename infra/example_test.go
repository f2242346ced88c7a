package infra_test

import (
	"fmt"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/providers/tls"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
)

// show prints the resources of a program as HCL, or its mistakes.
func show(program func(*infra.Scope)) {
	graph, err := synth.Synth(program)
	if err != nil {
		fmt.Println(err)
		return
	}
	export, err := hcl.Render(graph)
	if err != nil {
		panic(err)
	}
	fmt.Print(export.Files()["main.tf"])
}

func Example() {
	show(func(s *infra.Scope) {
		pet := infra.Add(s, "name", random.Pet{Length: infra.Num(3)})
		infra.Add(s, "greeting", local.File{
			Filename: infra.Str("hello.txt"),
			Content:  infra.Format("Hello, %s!", pet.ID), // this reference is the edge
		})
	})
	// Output:
	// # Corbel generated main.tf. Change the Go program, not this file.
	//
	// resource "random_pet" "name" {
	//   length = 3
	// }
	//
	// resource "local_file" "greeting" {
	//   content  = "Hello, ${random_pet.name.id}!"
	//   filename = "hello.txt"
	// }
}

func ExampleForEach() {
	type User struct {
		infra.Object
		Email infra.String `corbel:",required"`
		Admin infra.Bool
	}
	show(func(s *infra.Scope) {
		users := infra.Variable(s, "users", infra.Var[infra.Map[User]]{Description: "By login."})
		infra.ForEach(s, "card", users, func(login infra.String, user User) local.File {
			return local.File{
				Filename: infra.Format("%s.json", login),
				Content:  infra.JSONEncode(map[string]any{"email": user.Email}),
			}
		})
	})
	// Output:
	// # Corbel generated main.tf. Change the Go program, not this file.
	//
	// resource "local_file" "card" {
	//   for_each = var.users
	//
	//   content = jsonencode({
	//     email = each.value.email
	//   })
	//
	//   filename = "${each.key}.json"
	// }
}

func ExampleWhen() {
	show(func(s *infra.Scope) {
		named := infra.Variable(s, "named", infra.Var[infra.Bool]{Default: infra.True})
		infra.Add(s, "request", tls.CertRequest{
			PrivateKeyPem: infra.File("key.pem"),
			Subject:       infra.When(named, infra.ListOf(tls.CertRequest_Subject{CommonName: infra.Str("shop")})),
		})
	})
	// Output:
	// # Corbel generated main.tf. Change the Go program, not this file.
	//
	// resource "tls_cert_request" "request" {
	//   private_key_pem = file("key.pem")
	//
	//   dynamic "subject" {
	//     for_each = var.named ? [1] : []
	//
	//     content {
	//       common_name = "shop"
	//     }
	//   }
	// }
}
