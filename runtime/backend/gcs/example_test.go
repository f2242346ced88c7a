package gcs_test

import (
	"fmt"
	"log"
	"regexp"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/backend/gcs"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
)

func ExampleNew() {
	graph, err := synth.Synth(func(s *infra.Scope) {
		infra.StoreState(s, gcs.New(gcs.Config{Bucket: "acme-state", Prefix: "shop"}))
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
	//   backend "gcs" {
	//     bucket = "acme-state"
	//     prefix = "shop"
	//   }
}
