package draw_test

import (
	"log"
	"os"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/draw"
)

func Greeting(s *infra.Scope) {
	pet := infra.Add(s, "name", random.Pet{})
	infra.Add(s.Module("site"), "index", local.File{Filename: infra.Str("index.html"), Content: pet.ID})
}

func ExampleWrite() {
	graph, err := synth.Synth(Greeting)
	if err != nil {
		log.Fatal(err)
	}
	if err := draw.Write(os.Stdout, graph, draw.Options{Format: draw.Mermaid}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// flowchart RL
	//   n0("random_pet<br>name"):::c0
	//   subgraph g1 ["module.site"]
	//     n1("local_file<br>index"):::c1
	//   end
	//   n1 -->|"content"| n0
	//   classDef c0 fill:#dcecff,stroke:#0969da,stroke-width:1px,color:#1f2328
	//   classDef c1 fill:#ffe6d1,stroke:#bc4c00,stroke-width:1px,color:#1f2328
	//   style g1 fill:#f6f8fa,stroke:#c4ccd4,color:#1f2328
}
