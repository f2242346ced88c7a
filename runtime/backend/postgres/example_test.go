package postgres_test

import (
	"fmt"
	"log"
	"regexp"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/backend/postgres"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
)

func ExampleNew() {
	graph, err := synth.Synth(func(s *infra.Scope) {
		infra.StoreState(s, postgres.New(postgres.Config{URL: "postgres://deploy@db.example.com/infra", Schema: "shop"}))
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
	//   backend "pg" {
	//     conn_str    = "postgres://deploy@db.example.com/infra?sslmode=verify-full"
	//     schema_name = "shop"
	//   }
}
