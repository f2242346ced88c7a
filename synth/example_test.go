package synth_test

import (
	"fmt"

	"github.com/dominikbraun/graph"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/synth"
)

func ExampleGraph_Dependencies() {
	g, err := synth.Synth(func(s *infra.Scope) {
		pet := infra.Add(s, "name", random.Pet{})
		infra.Add(s, "note", local.File{Filename: infra.Str("note.txt"), Content: pet.ID})
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(graph.ShortestPath(g.Dependencies(), "local_file.note", "provider.random"))
	// Output: [local_file.note random_pet.name provider.random] <nil>
}
