// Package synthtest makes assertions about a program in go test. It needs no
// provider binary, network or credentials.
//
// Like those of testify's assert, the Assert methods mark the test as failed,
// let it go on, and report whether they held. Addresses are those of
// [synth.Vertex]. [Resource], Instances, AssertExists and AssertAbsent take instance keys too, also those of modules.
package synthtest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/synth"
)

// T is the part of testing.TB that assertions need.
type T interface {
	Helper()
	Errorf(format string, args ...any)
	FailNow()
}

// Graph is a program under test. The embedded graph's Dependencies is for questions of your own.
type Graph struct {
	*synth.Graph
	t      T
	config *program.Config
	nodes  map[string]*program.Node
	// variables holds the values that options gave, and the defaults.
	variables map[string]cty.Value
	values    func() *writtenValues
}

// Option fits [Synth].
type Option struct {
	variables map[string]any
	workspace string
}

// Vars gives settings their values, and variables those from which [Value] and instances
// are worked out, in place of their defaults. A variable's is read as by [infra.AnyOf].
func Vars(values map[string]any) Option { return Option{variables: values} }

// Workspace names the workspace that the program sees, in place of "default".
func Workspace(name string) Option { return Option{workspace: name} }

// Synth runs the program, and ends the test if it has mistakes. To test for a mistake, call [synth.Synth].
func Synth(t T, declare func(*infra.Scope), options ...Option) *Graph {
	t.Helper()
	values, workspace := map[string]any{}, ""
	for _, option := range options {
		maps.Copy(values, option.variables)
		workspace = cmp.Or(option.workspace, workspace)
	}
	graph, err := synth.Synth(declare, synth.Workspace(workspace), synth.Settings(values))
	if err != nil {
		t.Errorf("the program has mistakes:\n%v", err)
		t.FailNow()
	}
	g := &Graph{Graph: graph, t: t, config: (*program.Sealed)(graph).Config(), nodes: map[string]*program.Node{}, variables: map[string]cty.Value{}}
	g.values = sync.OnceValue(g.newWritten)
	for _, node := range g.config.Nodes {
		if !node.Computed() {
			g.nodes[node.ID] = node
		}
	}
	for _, variable := range g.config.Variables {
		e := variable.Default
		if value, given := values[variable.Name]; given {
			e = golang.Dynamic(value)
		}
		if g.variables[variable.Name], err = settleVariable(variable, e); err != nil {
			g.fail("var.%s: %v", variable.Name, err)
			t.FailNow()
		}
	}
	return g
}

func (g *Graph) fail(format string, args ...any) bool {
	g.t.Helper()
	g.t.Errorf(format, args...)
	return false
}

// Addresses lists the resources and data sources, in the order of their declarations.
func (g *Graph) Addresses() []string {
	addresses := make([]string, len(g.config.Resources))
	for i, r := range g.config.Resources {
		addresses[i] = r.Node.ID
	}
	return addresses
}

// AssertExists checks that something is declared at the address, or that the instance is there.
func (g *Graph) AssertExists(address string) bool {
	g.t.Helper()
	_, declaration, keyed := parseKeyed(address)
	return g.declared(declaration) && (!keyed || len(g.Instances(address)) > 0 ||
		g.fail("there is no %s. The instances are:%s", address, list(g.Instances(declaration))))
}

func (g *Graph) declared(address string) bool {
	g.t.Helper()
	if _, declaration, keyed := parseKeyed(address); keyed {
		return g.fail("this holds for all instances alike: write %s, without a key", declaration)
	}
	if g.nodes[address] != nil || g.isModule(address) {
		return true
	}
	// Those that share the longest start and end with the address come first.
	likeness := func(other string) (n int) {
		for i := 0; i < min(len(other), len(address)) && other[i] == address[i]; i++ {
			n++
		}
		for i := 1; i <= min(len(other), len(address)) && other[len(other)-i] == address[len(address)-i]; i++ {
			n++
		}
		return n
	}
	addresses := g.Addresses()
	slices.SortStableFunc(addresses, func(a, b string) int { return cmp.Compare(likeness(b), likeness(a)) })
	return g.fail("%s is not declared. The program has:%s", address, list(addresses))
}

func (g *Graph) isModule(address string) bool {
	return slices.ContainsFunc(g.config.Modules[1:], func(m *program.Module) bool { return string(m.Addr) == address })
}

// AssertAbsent is the opposite of [Graph.AssertExists].
func (g *Graph) AssertAbsent(address string) bool {
	g.t.Helper()
	if _, declaration, keyed := parseKeyed(address); keyed {
		if node := g.nodes[declaration]; node != nil {
			return len(g.Instances(address)) == 0 || g.fail("%s is declared at %s", address, node.Pos)
		}
		return !g.isModule(declaration) || len(g.Instances(address)) == 0 || g.fail("%s is declared", address)
	}
	if node := g.nodes[address]; node != nil {
		return g.fail("%s is declared at %s", address, node.Pos)
	}
	return !g.isModule(address) || g.fail("%s is declared", address)
}

// AssertCount checks how many declarations, in all modules, have a type such as
// "aws_subnet" or "data.aws_ami". A ForEach or a Count is one; see [Graph.Instances].
func (g *Graph) AssertCount(resourceType string, want int) bool {
	g.t.Helper()
	var found []string
	for _, r := range g.config.Resources {
		if r.Addr.Local() == resourceType+"."+r.Addr.Name {
			found = append(found, r.Node.ID)
		}
	}
	if len(found) == 0 && want != 0 {
		return g.fail("want %d of %s, found none. The program has:%s", want, resourceType, list(g.Addresses()))
	}
	return len(found) == want || g.fail("want %d of %s, found %d:%s", want, resourceType, len(found), list(found))
}

// AssertProvider checks which provider configuration a resource uses, such as "aws" or "aws.tokyo".
func (g *Graph) AssertProvider(address, want string) bool {
	g.t.Helper()
	r := g.resource(address)
	if r == nil {
		return false
	}
	return r.Provider.Addr.String() == want || g.fail("%s uses the provider %s, not %s", address, r.Provider.Addr, want)
}

// AssertNoWarnings checks that synth found nothing doubtful.
func (g *Graph) AssertNoWarnings() bool {
	g.t.Helper()
	warnings := g.Warnings()
	return len(warnings) == 0 || g.fail("the program has warnings:\n%s", strings.Join(warnings, "\n"))
}

// resource fails the test unless the address is that of a resource or a data source.
func (g *Graph) resource(address string) *program.Resource {
	g.t.Helper()
	if !g.declared(address) {
		return nil
	}
	if node := g.nodes[address]; node != nil && node.Resource != nil {
		return node.Resource
	}
	g.fail("%s is not a resource or a data source", address)
	return nil
}

func list(items []string) string {
	const most = 20
	if len(items) == 0 {
		return " nothing"
	}
	text := "\n  " + strings.Join(items[:min(len(items), most)], "\n  ")
	if len(items) > most {
		text += fmt.Sprintf("\n  and %d more", len(items)-most)
	}
	return text
}
