package draw_test

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/synth/draw"
)

// textsOf returns the contents of an SVG's elements of one name. It fails on malformed XML.
func textsOf(t *testing.T, svg, element string) (texts []string) {
	decoder := xml.NewDecoder(strings.NewReader(svg))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		}
		require.NoError(t, err)
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == element {
			var text string
			require.NoError(t, decoder.DecodeElement(&text, &start))
			texts = append(texts, text)
		}
	}
}

func TestSVGSaysWhatItShows(t *testing.T) {
	svg := drawn(t, shop, draw.Options{Format: draw.SVG})
	assert.Subset(t, textsOf(t, svg, "text"),
		[]string{"module.app", "module.web", "data.rec_lookup", "pod[*]", "name, value", "rec.inside", "DependsOn"})
	tooltips := textsOf(t, svg, "title")
	assert.Contains(t, tooltips, "module.net.rec_object.subnet waits for module.net.rec_object.vpc (name, value)")
	assert.Contains(t, tooltips, "module.net waits for module.net.rec_object.subnet")
	assert.NotContains(t, tooltips, "module.net waits for module.net.rec_object.vpc", "the subnet implies it")
	assert.NotRegexp(t, `%!|NaN|Inf`, svg+drawn(t, tree(100, 30), draw.Options{Format: draw.SVG}))

	planned := textsOf(t, drawn(t, shop, draw.Options{Format: draw.SVG, Changes: changes}), "text")
	assert.Subset(t, planned, []string{"-/+", "~1 +2", "- delete", "module.old"})
	assert.NotContains(t, planned, "+ create", "no resource has that colour")
}

func TestExplicitEdgesLookDifferent(t *testing.T) {
	dot := drawn(t, shop, draw.Options{})
	assert.Contains(t, dot, `"rec_object.cluster" -> "module.net.rec_object.subnet" [label="depends_on", style=dashed`)
	assert.Contains(t, dot, `"rec_object.cluster" -> "data.rec_lookup.image" [label="value", style=solid`)
	assert.Contains(t, drawn(t, shop, draw.Options{Format: draw.Mermaid}), `-.->|"depends_on"|`)
}

// A state written by another tool can have any text in a module's key.
const awkwardModule = `module.m["\"<b>&lt;\\N` + "`*|#é" + `.module.x"]`

var awkward = []draw.Change{{Address: awkwardModule + ".module.inner.rec_object.a", Action: draw.Delete}}

func TestUsersTextStaysText(t *testing.T) {
	text := func(format draw.Format) string {
		return drawn(t, func(*infra.Scope) {}, draw.Options{Format: format, Changes: awkward})
	}
	assert.Subset(t, textsOf(t, text(draw.SVG), "text"), []string{awkwardModule, "module.inner"})
	assert.Contains(t, text(draw.DOT), `label="module.m[\"\\\"<b>&amp;lt;\\\\N`)
	assert.Contains(t, text(draw.Mermaid), `["module.m#91;#34;#92;#34;#60;b#62;#38;lt#59;#92;#92;N#96;#42;#124;#35;é.module.x#34;#93;"]`)
}
