package human

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/diff"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

// State prints every object and output.
func State(w *style.Writer, s *plan.Snapshot) {
	if len(s.Objects) == 0 && len(s.Outputs) == 0 {
		w.Line("The state is empty. No resources are represented.")
		return
	}
	Objects(w, s.Objects)
	if len(s.Outputs) > 0 {
		if len(s.Objects) > 0 {
			w.Line()
		}
		w.Line("Outputs:\n")
		Outputs(w, s.Outputs)
	}
}

// Objects prints stored objects.
func Objects(w *style.Writer, objects []*plan.Object) {
	for i, o := range objects {
		if i > 0 {
			w.Line()
		}
		w.Print(w.Paint(style.Bold, "# "+style.Escape(o.Addr.String())+":"))
		if o.Tainted {
			w.Print(w.Paint(style.Red, " (tainted)"))
		}
		w.Line()
		var block *schema.Block
		if o.Schema != nil {
			block = o.Schema.Block
		}
		diff.PrintObject(w, header(o.Addr.Instance.Resource), block, o.Value)
	}
}

// Outputs prints NAME = VALUE for each output, and hides the sensitive ones.
func Outputs(w *style.Writer, outputs map[string]cty.Value) {
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		w.Print(style.Escape(name), " = ")
		if value := outputs[name]; value.ContainsMarked() {
			w.Line("<sensitive>")
		} else {
			diff.PrintValue(w, value)
		}
	}
}
