package synthtest_test

import (
	"fmt"
	"os"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

// printer stands in for the *testing.T that a test would pass.
type printer struct{}

func (printer) Helper()                           {}
func (printer) FailNow()                          { os.Exit(1) }
func (printer) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

func Example() {
	g := synthtest.Synth(printer{}, func(s *infra.Scope) {
		pet := infra.Add(s, "name", random.Pet{})
		infra.Add(s, "note", local.File{Filename: infra.Str("note.txt"), Content: pet.ID})
	})

	g.AssertEdge("local_file.note", "random_pet.name")
	g.AssertParallel("local_file.note", "random_pet.name")
	fmt.Println(synthtest.Value(g, synthtest.Resource[local.File](g, "local_file.note").Filename))
	// Output:
	// local_file.note depends on random_pet.name: local_file.note -> random_pet.name
	// note.txt
}
