package azure_test

import (
	"fmt"
	"log"
	"regexp"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/backend/azure"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
)

func ExampleNew() {
	graph, err := synth.Synth(func(s *infra.Scope) {
		infra.StoreState(s, azure.New(azure.Config{StorageAccount: "acmestate", Container: "stacks", Key: "shop.tfstate"}))
	})
	if err != nil {
		log.Fatal(err)
	}
	export, err := hcl.Render(graph)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(regexp.MustCompile(`(?s) *backend.*?}`).FindString(export.Files()["versions.tf"]))
	// Output:
	//   backend "azurerm" {
	//     storage_account_name = "acmestate"
	//     container_name       = "stacks"
	//     key                  = "shop.tfstate"
	//     use_azuread_auth     = true
	//   }
}
