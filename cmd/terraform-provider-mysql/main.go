// Terraform-provider-mysql is Corbel's MySQL provider as a binary for OpenTofu and Terraform.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/mysqlprovider"
)

func main() {
	options := providerserver.ServeOpts{Address: addrs.OpenTofuHost + "/" + mysqlprovider.Source}
	if err := providerserver.Serve(context.Background(), mysqlprovider.New, options); err != nil {
		log.Fatal(err)
	}
}
