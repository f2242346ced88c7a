package local_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/backend/local"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
)

func ExampleNew() {
	graph, err := synth.Synth(func(s *infra.Scope) {
		network := infra.RemoteState(s, "network", local.New(local.Config{Path: "../network/terraform.tfstate"}))
		subnets := infra.Nonsensitive(infra.StackOutput[infra.List[infra.String]](network, "subnet_ids"))
		infra.Export(s, "first_subnet", subnets.At(0))
	})
	if err != nil {
		log.Fatal(err)
	}
	export, err := hcl.Render(graph)
	if err != nil {
		log.Fatal(err)
	}
	_, body, _ := strings.Cut(export.Files()["main.tf"], "\n\n")
	fmt.Print(body)
	// Output:
	// data "terraform_remote_state" "network" {
	//   backend = "local"
	//
	//   config = {
	//     path = "../network/terraform.tfstate"
	//   }
	// }
}
