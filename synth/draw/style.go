package draw

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/corbel-iac/corbel/internal/program"
)

type colour struct{ fill, stroke string }

var (
	green  = colour{"#dcf5e3", "#1a7f37"}
	amber  = colour{"#fff3c4", "#9a6700"}
	red    = colour{"#ffe0de", "#cf222e"}
	blue   = colour{"#dcecff", "#0969da"}
	purple = colour{"#f0e2ff", "#8250df"}
	teal   = colour{"#d5f5f2", "#0f766e"}
	orange = colour{"#ffe6d1", "#bc4c00"}
	pink   = colour{"#ffe3f1", "#bf3989"}
	olive  = colour{"#ecf5cc", "#5f7a12"}
	slate  = colour{"#dfe4ee", "#3f4d6b"}
	plain  = colour{"#ffffff", "#8c959f"}

	// Red is left for cycles.
	providerColours = []colour{blue, orange, green, purple, teal, pink, amber, slate, olive}
	frame           = colour{"#f6f8fa", "#c4ccd4"}
)

const ink, faintInk = "#1f2328", "#57606a"

type swatch struct {
	name   string
	colour colour
}

type actionStyle struct {
	action Action
	symbol string
	colour colour
}

// actionStyles starts with the gravest, which colours a resource whose instances differ.
var actionStyles = []actionStyle{
	{Delete, "-", red}, {Replace, "-/+", purple}, {Update, "~", amber}, {Create, "+", green}, {Deferred, "?", orange},
	{Forget, ".", slate}, {Import, "<-", teal}, {Move, "->", olive}, {Read, "<=", blue}, {NoChange, "", plain},
}

func (n *node) mainAction() actionStyle {
	return actionStyles[slices.IndexFunc(actionStyles, func(s actionStyle) bool {
		return n.actions[s.action] > 0 || s.action == NoChange
	})]
}

// badge spells the actions for readers who cannot tell the colours apart, such as "~1 +2".
func (n *node) badge() string {
	var parts []string
	for _, style := range actionStyles {
		switch count := n.actions[style.action]; {
		case count == 0 || style.action == NoChange:
		case count == 1 && n.repetition == "":
			parts = append(parts, style.symbol)
		default:
			parts = append(parts, style.symbol+strconv.Itoa(count))
		}
	}
	return strings.Join(parts, " ")
}

func (d *diagram) paint(byAction bool) {
	if byAction {
		for _, n := range d.nodes {
			n.colour = n.mainAction().colour
		}
		for _, style := range actionStyles {
			d.legend = append(d.legend, swatch{strings.TrimSpace(style.symbol + " " + string(style.action)), style.colour})
		}
		return
	}
	// Aliases share their provider's colour if there are not enough.
	if !d.paintBy(func(n *node) string { return n.provider.String() }) {
		d.paintBy(func(n *node) string { return n.provider.Source.Type })
	}
}

// paintBy reports whether each name got a colour of its own.
func (d *diagram) paintBy(nameOf func(*node) string) bool {
	colours := map[string]colour{"": plain}
	d.legend = nil
	for _, n := range d.nodes {
		name := nameOf(n)
		if _, ok := colours[name]; !ok {
			colours[name] = providerColours[len(d.legend)%len(providerColours)]
			d.legend = append(d.legend, swatch{name, colours[name]})
		}
		n.colour = colours[name]
	}
	return len(d.legend) <= len(providerColours)
}

// border is the colour and the width of a node's outline.
func (n *node) border() (string, float64) {
	switch {
	case n.inCycle:
		return red.stroke, 2.5
	case n.focused:
		return n.colour.stroke, 3
	default:
		return n.colour.stroke, 1
	}
}

// lineStyle is how a kind of edge looks.
type lineStyle struct {
	// name is for JSON, and meaning for the legend.
	name, meaning string
	stroke        string
	// dot is a Graphviz style, and dashes its twin in SVG.
	dot, dashes string
}

var lineStyles = [...]lineStyle{
	program.ReferenceEdge: {"reference", "reference", "#6e7781", "solid", "none"},
	program.ExplicitEdge:  {"explicit", "DependsOn", ink, "dashed", "7 4"},
	program.ProviderEdge:  {"provider", "provider", "#8c959f", "dotted", "2 3"},
	program.MemberEdge:    {"member", "part of module", "#8c959f", "dotted", "2 3"},
}

// line is the colour and the width of an edge.
func (e *edge) line() (string, float64) {
	if e.inCycle {
		return red.stroke, 2.5
	}
	return lineStyles[e.kind].stroke, 1.2
}

// lines is a node's text in DOT and Mermaid.
func (d *diagram) lines(n *node) (first, second string) {
	kind, name := d.caption(n)
	return kind, strings.TrimSpace(name + "  " + n.badge())
}

// printable replaces what would break a line, hide text, or be refused by an XML parser.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}
