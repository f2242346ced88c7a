// Terraform-provider-files is Corbel's files provider as a binary for OpenTofu and Terraform.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/filesprovider"
)

func main() {
	options := providerserver.ServeOpts{Address: addrs.OpenTofuHost + "/" + filesprovider.Source}
	if err := providerserver.Serve(context.Background(), filesprovider.New, options); err != nil {
		log.Fatal(err)
	}
}
