// Package draw shows a program's dependency graph as DOT, Mermaid, JSON, SVG or text.
// Drawings hold addresses and attribute names, never a value.
package draw

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/synth"
)

// Format is a file format.
type Format string

// The formats. SVG needs no other program, and is limited to 10,000 nodes.
const (
	DOT     Format = "dot"
	Mermaid Format = "mermaid"
	JSON    Format = "json"
	SVG     Format = "svg"
	// Text lists what needs the Focus and what that needs, with positions. Without a Focus it lists every edge.
	Text Format = "text"
)

// View chooses what is drawn. The values are those of the graph command's --type flag.
type View string

// The views.
const (
	// Resources has resources, data sources, and the providers that wait for one of them.
	Resources View = "resources"
	// Plan adds all providers, variables and outputs.
	Plan View = "plan"
	// PlanRefreshOnly is Plan, because a refresh follows the same edges.
	PlanRefreshOnly View = "plan-refresh-only"
	// PlanDestroy has the managed resources with their edges reversed: the order of deletion.
	PlanDestroy View = "plan-destroy"
	// Apply has the resources in Options.Changes and what orders them.
	Apply View = "apply"
	// Waves groups the resources that can run together, instead of grouping by module.
	// It keeps only the edges from each wave to the one before.
	Waves View = "waves"
)

// Action is what a plan does to an object.
type Action string

// The actions.
const (
	NoChange Action = "no-op"
	Read     Action = "read"
	Import   Action = "import"
	Move     Action = "move"
	Forget   Action = "forget"
	Create   Action = "create"
	Update   Action = "update"
	Replace  Action = "replace"
	Delete   Action = "delete"
	// Deferred work is planned in a later round.
	Deferred Action = "deferred"
)

// Change is a planned action on one resource instance.
type Change struct {
	// Address may name a resource that the program no longer declares.
	Address string
	Action  Action
}

// Options says what to draw. The zero value draws the resources as DOT.
type Options struct {
	Format Format
	// View defaults to Plan for JSON and Text, and otherwise to Resources.
	View View
	// Focus is the address of a resource or a module, or the name of another node, such as
	// "output.url". It keeps only that, all it waits for and all that waits for it.
	Focus string
	// Changes, if not nil, colours resources by action instead of by provider.
	Changes []Change
	// Cycles highlights the cycles of a graph that synth refused.
	Cycles bool
}

// Write draws g. If the options are wrong, it writes nothing. An arrow points at what its node waits for.
func Write(w io.Writer, g *synth.Graph, options Options) error {
	render, ok := renderers[cmp.Or(options.Format, DOT)]
	switch {
	case !ok:
		return fmt.Errorf("%q is not a graph format: use dot, mermaid, json, svg or text", options.Format)
	case options.Format == Text && (options.View == PlanDestroy || options.View == Waves):
		return fmt.Errorf("the %s view has no text form: use another format", options.View)
	case g == nil:
		return errors.New("there is no graph to draw: check the error that Synth returned")
	}
	d, err := newDiagram((*program.Sealed)(g).Config(), options)
	if err != nil {
		return err
	}
	if options.Format == SVG && len(d.nodes) > mostSVGNodes {
		return fmt.Errorf("%d nodes are more than the limit of %d for SVG: use --focus or another format", len(d.nodes), mostSVGNodes)
	}
	buffered := bufio.NewWriter(w)
	render(buffered, d)
	return buffered.Flush()
}

// A renderer leaves write errors to the final Flush.
var renderers = map[Format]func(*bufio.Writer, *diagram){
	DOT: writeDOT, Mermaid: writeMermaid, JSON: writeJSON, SVG: writeSVG, Text: writeLists,
}
