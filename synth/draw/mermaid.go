package draw

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"

	"github.com/corbel-iac/corbel/internal/mermaid"
	"github.com/corbel-iac/corbel/internal/program"
)

func mermaidText(text string) string { return mermaid.Text(printable(text)) }

func writeMermaid(w *bufio.Writer, d *diagram) {
	fmt.Fprintln(w, "flowchart RL")
	classes := &mermaidClasses{numbers: map[string]int{}}
	d.writeMermaidGroup(w, d.groups[0], "  ", classes)
	var inCycle []string
	count := 0
	for e := range d.edges {
		arrow := "-.->"
		if e.kind == program.ReferenceEdge {
			arrow = "-->"
		}
		if len(e.attributes) > 0 {
			arrow += `|"` + mermaidText(e.label()) + `"|`
		}
		fmt.Fprintf(w, "  n%d %s n%d\n", e.from.index, arrow, e.to.index)
		if e.inCycle {
			inCycle = append(inCycle, strconv.Itoa(count))
		}
		count++
	}
	if inCycle != nil {
		fmt.Fprintf(w, "  linkStyle %s stroke:%s,stroke-width:3px\n", strings.Join(inCycle, ","), red.stroke)
	}
	for i, style := range classes.styles {
		fmt.Fprintf(w, "  classDef c%d %s\n", i, style)
	}
	for _, g := range d.groups[1:] {
		fmt.Fprintf(w, "  style g%d fill:%s,stroke:%s,color:%s\n", g.index, frame.fill, frame.stroke, ink)
	}
}

func (d *diagram) writeMermaidGroup(w *bufio.Writer, g *group, indent string, classes *mermaidClasses) {
	for _, n := range g.nodes {
		first, second := d.lines(n)
		shape := `"` + mermaidText(first) + "<br>" + mermaidText(second) + `"`
		if !n.isResource() {
			shape = "[" + shape + "]"
		}
		fmt.Fprintf(w, "%sn%d(%s):::c%d\n", indent, n.index, shape, classes.of(n))
	}
	for _, child := range g.children {
		fmt.Fprintf(w, "%ssubgraph g%d [\"%s\"]\n", indent, child.index, mermaidText(child.title))
		d.writeMermaidGroup(w, child, indent+"  ", classes)
		fmt.Fprintf(w, "%send\n", indent)
	}
}

// mermaidClasses numbers the nodes' distinct styles.
type mermaidClasses struct {
	numbers map[string]int
	styles  []string
}

func (c *mermaidClasses) of(n *node) int {
	stroke, width := n.border()
	style := fmt.Sprintf("fill:%s,stroke:%s,stroke-width:%gpx,color:%s", n.colour.fill, stroke, width, ink)
	if _, ok := c.numbers[style]; !ok {
		c.numbers[style], c.styles = len(c.styles), append(c.styles, style)
	}
	return c.numbers[style]
}
