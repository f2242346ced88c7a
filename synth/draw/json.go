package draw

import (
	"bufio"
	"encoding/json"

	"github.com/corbel-iac/corbel/internal/addrs"
)

// jsonGraph is a stored format: docs/graphs.md describes it.
type jsonGraph struct {
	FormatVersion string     `json:"format_version"`
	View          View       `json:"view"`
	Nodes         []jsonNode `json:"nodes"`
	Edges         []jsonEdge `json:"edges"`
	Waves         [][]string `json:"waves,omitempty"`
}

type jsonNode struct {
	ID         string         `json:"id"`
	Kind       nodeKind       `json:"kind"`
	Module     addrs.Module   `json:"module,omitempty"`
	Type       string         `json:"type,omitempty"`
	Name       string         `json:"name,omitempty"`
	Provider   string         `json:"provider,omitempty"`
	Repetition string         `json:"repetition,omitempty"`
	Actions    map[Action]int `json:"actions,omitempty"`
	InCycle    bool           `json:"in_cycle,omitempty"`
}

type jsonEdge struct {
	From       string   `json:"from"`
	To         string   `json:"to"`
	Kind       string   `json:"kind"`
	Attributes []string `json:"attributes,omitempty"`
	InCycle    bool     `json:"in_cycle,omitempty"`
}

func writeJSON(w *bufio.Writer, d *diagram) {
	graph := jsonGraph{FormatVersion: "1.0", View: d.view, Nodes: []jsonNode{}, Edges: []jsonEdge{}}
	for _, n := range d.nodes {
		graph.Nodes = append(graph.Nodes, jsonNode{
			ID: n.id, Kind: n.kind, Module: n.address.Module, Type: n.address.Type, Name: n.address.Name,
			Provider: n.provider.String(), Repetition: n.repetition, Actions: n.actions, InCycle: n.inCycle,
		})
		for len(graph.Waves) < n.wave {
			graph.Waves = append(graph.Waves, []string{})
		}
		if n.wave > 0 {
			graph.Waves[n.wave-1] = append(graph.Waves[n.wave-1], n.id)
		}
	}
	for e := range d.edges {
		graph.Edges = append(graph.Edges, jsonEdge{e.from.id, e.to.id, lineStyles[e.kind].name, e.attributes, e.inCycle})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(graph)
}
