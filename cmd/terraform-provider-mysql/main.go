// Terraform-provider-mysql is Corbel's MySQL provider as a binary for OpenTofu and Terraform.
package main

import (
	"log"

	"github.com/corbel-iac/corbel/internal/provider/bundled"
	_ "github.com/corbel-iac/corbel/providers/mysql" // registers the provider
)

func main() {
	if err := bundled.All()[0].Serve(); err != nil {
		log.Fatal(err)
	}
}
