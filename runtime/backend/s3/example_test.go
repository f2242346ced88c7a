package s3_test

import (
	"fmt"
	"log"
	"regexp"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/backend/s3"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
)

func ExampleNew() {
	graph, err := synth.Synth(func(s *infra.Scope) {
		infra.StoreState(s, s3.New(s3.Config{Bucket: "acme-state", Key: "shop.tfstate", Region: "eu-central-1"}))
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
	//   backend "s3" {
	//     bucket       = "acme-state"
	//     key          = "shop.tfstate"
	//     region       = "eu-central-1"
	//     use_lockfile = true
	//   }
}
