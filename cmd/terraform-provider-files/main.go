// Terraform-provider-files is Corbel's files provider as a binary for OpenTofu and Terraform.
package main

import (
	"log"

	"github.com/corbel-iac/corbel/internal/provider/bundled"
	_ "github.com/corbel-iac/corbel/providers/files" // registers the provider
)

func main() {
	if err := bundled.All()[0].Serve(); err != nil {
		log.Fatal(err)
	}
}
