package draw_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/draw"
)

var formats = []draw.Format{draw.DOT, draw.Mermaid, draw.JSON, draw.SVG}

func object(s *infra.Scope, name string, value infra.String, options ...infra.ResourceOption) *rec.Object {
	return infra.Add(s, name, rec.Object{Name: infra.Str(name), Value: value}, options...)
}

// shop has every kind of node and edge.
func shop(s *infra.Scope) {
	infra.Configure(s, rec.Provider{})
	region := infra.Variable(s, "region", infra.Var[infra.String]{Default: infra.Str("s3cret"), Sensitive: true})
	net := s.Module("net")
	vpc := object(net, "vpc", region)
	subnet := infra.Add(net, "subnet", rec.Object{Name: vpc.Name, Value: vpc.ID, Secret: infra.Str("s3cret")})
	image := infra.Read(s, "image", rec.DataLookup{Name: vpc.Name})
	cluster := object(s, "cluster", image.Value, infra.DependsOn(subnet))
	inside := infra.Alias(s, "inside", rec.Provider{Host: cluster.ID})
	pods := infra.Count(s.Module("app", infra.DependsOn(net)).Module("web"), "pod", 3, func(infra.Number) rec.Object {
		return rec.Object{Name: infra.Str("s3cret")}
	}, infra.Using(inside))
	object(s, "alone", infra.Str(""), infra.Using(infra.Alias(s, "plain", rec.Provider{})))
	infra.Export(s, "pod", pods.At(0).ID)
}

func mutual(s *infra.Scope) {
	base := object(s, "base", infra.Str(""))
	web := infra.Add(s, "web", rec.Object{Name: base.Name, Value: infra.Forward[rec.Object](s, "db").ID})
	object(s, "db", web.ID)
}

func graphOf(t testing.TB, program func(*infra.Scope)) *synth.Graph {
	graph, err := synth.Synth(program)
	require.NotNil(t, graph, "%v", err)
	return graph
}

func drawn(t *testing.T, program func(*infra.Scope), options draw.Options) string {
	var text strings.Builder
	require.NoError(t, draw.Write(&text, graphOf(t, program), options))
	return text.String()
}

// outline is a JSON drawing with a line for each node and edge, less the common "rec_object.".
type outline struct {
	nodes, edges []string
	waves        [][]string
}

func outlineOf(t *testing.T, program func(*infra.Scope), options draw.Options) outline {
	var graph struct {
		Nodes []struct {
			ID      string
			Actions map[string]int
			InCycle bool `json:"in_cycle"`
		}
		Edges []struct {
			From, To, Kind string
			Attributes     []string
			InCycle        bool `json:"in_cycle"`
		}
		Waves [][]string
	}
	options.Format = draw.JSON
	require.NoError(t, json.Unmarshal([]byte(strings.ReplaceAll(drawn(t, program, options), "rec_object.", "")), &graph))
	o, mark := outline{waves: graph.Waves}, map[bool]string{true: " in a cycle"}
	for _, n := range graph.Nodes {
		if n.Actions != nil {
			n.ID += " " + fmt.Sprint(n.Actions)
		}
		o.nodes = append(o.nodes, n.ID+mark[n.InCycle])
	}
	for _, e := range graph.Edges {
		o.edges = append(o.edges, fmt.Sprintf("%s > %s %s%v%s", e.From, e.To, e.Kind, e.Attributes, mark[e.InCycle]))
	}
	return o
}

const (
	vpc, subnet = "module.net.vpc", "module.net.subnet"
	image, pod  = "data.rec_lookup.image", "module.app.module.web.pod"
	start       = "module.app (start)"
	inside      = "provider.rec.inside"
)

func TestResourcesKeepWhatOrdersThem(t *testing.T) {
	o := outlineOf(t, shop, draw.Options{View: draw.Resources})
	assert.ElementsMatch(t, []string{vpc, subnet, image, "cluster", pod, "alone", inside, "module.net", start}, o.nodes)
	assert.ElementsMatch(t, []string{
		subnet + " > " + vpc + " reference[name value]",
		image + " > " + vpc + " reference[name]",
		"cluster > " + image + " reference[value]",
		"cluster > " + subnet + " explicit[depends_on]",
		inside + " > cluster reference[host]",
		pod + " > " + inside + " provider[]",
		pod + " > " + start + " member[]",
		start + " > module.net explicit[depends_on]",
		"module.net > " + vpc + " member[]",
		"module.net > " + subnet + " member[]",
	}, o.edges)
}

func TestJSONHasEverythingByDefault(t *testing.T) {
	o := outlineOf(t, shop, draw.Options{})
	assert.Subset(t, o.nodes, []string{"var.region", "output.pod", "provider.rec", "provider.rec.plain"})
	assert.Subset(t, o.edges, []string{vpc + " > var.region reference[value]", "output.pod > " + pod + " reference[value]"})

	var graph struct{ Nodes []json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(drawn(t, shop, draw.Options{Format: draw.JSON, Focus: "output.pod"})), &graph))
	assert.JSONEq(t, `{"id": "module.app.module.web.rec_object.pod", "kind": "resource", "module": "module.app.module.web",
		"type": "rec_object", "name": "pod", "provider": "rec.inside", "repetition": "count"}`, string(graph.Nodes[len(graph.Nodes)-2]))
}

func TestDestroyRunsTheOtherWay(t *testing.T) {
	o := outlineOf(t, shop, draw.Options{View: draw.PlanDestroy})
	assert.Subset(t, o.edges, []string{vpc + " > " + subnet + " reference[name value]", image + " > cluster reference[value]"})
	assert.NotContains(t, o.edges, subnet+" > "+vpc+" reference[name value]")
}

func TestWaves(t *testing.T) {
	o := outlineOf(t, shop, draw.Options{View: draw.Waves})
	require.Len(t, o.waves, 4)
	for i, wave := range [][]string{{vpc, "alone"}, {subnet, image}, {"cluster"}, {pod}} {
		assert.ElementsMatch(t, wave, o.waves[i])
	}
	assert.Contains(t, o.edges, pod+" > cluster provider[]")
	assert.Len(t, o.edges, 5)

	focused := outlineOf(t, shop, draw.Options{View: draw.Waves, Focus: image})
	assert.Equal(t, [][]string{{vpc}, {image}, {"cluster"}, {pod}}, focused.waves)
}

func TestFocus(t *testing.T) {
	for focus, want := range map[string][]string{
		"rec_object.alone":    {"alone"},
		"rec_object.alone[0]": {"alone"},
		image:                 {vpc, image, "cluster", inside, pod},
		"module.app":          {vpc, subnet, image, "cluster", inside, "module.net", start, pod},
		"provider.rec.plain":  {"provider.rec.plain", "alone"},
	} {
		assert.ElementsMatch(t, want, outlineOf(t, shop, draw.Options{View: draw.Resources, Focus: focus}).nodes, focus)
	}
}

var changes = []draw.Change{
	{Address: "module.net.rec_object.vpc", Action: draw.NoChange},
	{Address: "rec_object.cluster", Action: draw.Replace},
	{Address: "module.app.module.web.rec_object.pod[0]", Action: draw.Update},
	{Address: "module.app.module.web.rec_object.pod[1]", Action: draw.Create},
	{Address: "module.app.module.web.rec_object.pod[2]", Action: draw.Create},
	{Address: `module.old.rec_object.gone["s3cret"]`, Action: draw.Delete},
}

func TestApplyHasOnlyChanges(t *testing.T) {
	assert.ElementsMatch(t,
		[]string{"cluster map[replace:1]", inside, pod + " map[create:2 update:1]", "module.old.gone map[delete:1]"},
		outlineOf(t, shop, draw.Options{View: draw.Apply, Changes: changes}).nodes)
}

func TestCyclesAreMarkedOnRequest(t *testing.T) {
	o := outlineOf(t, mutual, draw.Options{View: draw.Resources, Cycles: true})
	assert.ElementsMatch(t, []string{"base", "web in a cycle", "db in a cycle"}, o.nodes)
	assert.ElementsMatch(t, []string{
		"web > base reference[name]", "web > db reference[value] in a cycle", "db > web reference[value] in a cycle",
	}, o.edges)
	for _, format := range []draw.Format{draw.DOT, draw.Mermaid, draw.SVG} {
		const red = "#cf222e"
		assert.Contains(t, drawn(t, mutual, draw.Options{Format: format, Cycles: true}), red)
		assert.NotContains(t, drawn(t, mutual, draw.Options{Format: format}), red)
	}
}

func TestEveryDrawingIsStableAndHoldsNoValue(t *testing.T) {
	for _, format := range formats {
		for _, view := range []draw.View{draw.Resources, draw.Plan, draw.PlanRefreshOnly, draw.PlanDestroy, draw.Apply, draw.Waves} {
			options := draw.Options{Format: format, View: view, Changes: changes}
			text := drawn(t, shop, options)
			assert.Equal(t, text, drawn(t, shop, options))
			assert.Contains(t, text, "cluster")
			assert.NotContains(t, text, "s3cret")

			options.Changes = []draw.Change{}
			assert.NotEmpty(t, drawn(t, func(*infra.Scope) {}, options))
		}
	}
}

func TestWrongOptionsWriteNothing(t *testing.T) {
	for want, options := range map[string]draw.Options{
		`"png" is not a graph format`:      {Format: "png"},
		`"all" is not a graph type`:        {View: "all"},
		"the apply view needs a plan":      {View: draw.Apply},
		"a graph with a cycle has no wave": {View: draw.Waves},
		`Did you mean "rec_object.base"?`:  {Focus: "rec_object.bass"},
		`there is no "[" to focus on`:      {Focus: "["},
		"is not an address":                {Changes: []draw.Change{{Address: "?", Action: draw.Create}}},
		`"make" is not an action`:          {Changes: []draw.Change{{Address: "a_b.c", Action: "make"}}},
	} {
		var text strings.Builder
		assert.ErrorContains(t, draw.Write(&text, graphOf(t, mutual), options), want)
		assert.Empty(t, text.String())
	}
	assert.ErrorContains(t, draw.Write(io.Discard, nil, draw.Options{}), "no graph")
	assert.ErrorContains(t, draw.Write(io.Discard, graphOf(t, tree(10_001, 10)), draw.Options{Format: draw.SVG}), "limit of 10000")
}

func TestAWriteErrorIsReturned(t *testing.T) {
	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	for _, format := range formats {
		assert.ErrorIs(t, draw.Write(writer, graphOf(t, shop), draw.Options{Format: format}), io.ErrClosedPipe)
	}
}

// tree is a chain if the fan-out is 1. Every resource also refers to the first.
func tree(size, fanOut int) func(*infra.Scope) {
	return func(s *infra.Scope) {
		objects := []*rec.Object{object(s, "root", infra.Str(""))}
		for i := range size - 1 {
			objects = append(objects, infra.Add(s, "r"+strconv.Itoa(i), rec.Object{Name: objects[0].Name, Value: objects[i/fanOut].ID}))
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, fanOut := range []int{1, 10} {
		for _, size := range []int{1000, 10_000} {
			graph := graphOf(b, tree(size, fanOut))
			for _, format := range formats {
				b.Run(fmt.Sprintf("fanout=%d/size=%d/%s", fanOut, size, format), func(b *testing.B) {
					for b.Loop() {
						require.NoError(b, draw.Write(io.Discard, graph, draw.Options{Format: format}))
					}
				})
			}
		}
	}
}
