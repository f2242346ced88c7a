// Package synthtest makes assertions about a program in go test. It needs no
// provider binary, network or credentials.
//
// Like those of testify's assert, the Assert methods mark the test as failed,
// let it go on, and report whether they held. Addresses are those of
// [synth.Vertex]. [Resource], [Given], Instances, Lifecycle, AssertExists and AssertAbsent take instance keys too, also those of modules.
package synthtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/scenario"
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

	scenario scenario.Scenario
	facts    scenario.Facts
	// exact is what is known. guessed has placeholders too.
	exact     *walk
	guessed   func() *walk
	mentioned func() map[string]cty.Type
}

// Synth runs the program. It ends the test if the program has mistakes, refuses
// a variable's value, or has a condition that does not hold. To test for that, use [AssertRefused].
func Synth(t T, declare func(*infra.Scope), options ...Option) *Graph {
	t.Helper()
	g, err := run(t, declare, options)
	if err == nil {
		err = g.exact.refusals.Sorted().Err()
	}
	if err != nil {
		t.Errorf("the program has mistakes:\n%v", err)
		t.FailNow()
	}
	return g
}

// AssertRefused checks that a plan of the program would stop, with an error that has the message in it.
func AssertRefused(t T, declare func(*infra.Scope), message string, options ...Option) bool {
	t.Helper()
	g, err := run(t, declare, options)
	if err == nil {
		err = slices.Concat(g.exact.refusals, g.exact.failures).Sorted().Err()
	}
	switch {
	case err == nil:
		t.Errorf("the program is accepted, but should be refused with %q", message)
	case !strings.Contains(err.Error(), message):
		t.Errorf("the program is refused, but not with %q:\n%v", message, err)
	default:
		return true
	}
	return false
}

// run returns the mistakes that synth finds, and ends the test for those of its options.
func run(t T, declare func(*infra.Scope), options []Option) (*Graph, error) {
	t.Helper()
	g := &Graph{t: t, nodes: map[string]*program.Node{}, scenario: scenario.Of(options), facts: scenario.Facts{}}
	var err error
	if g.Graph, err = synth.Synth(declare, synth.Workspace(g.scenario.Workspace), synth.Settings(g.scenario.Vars)); err != nil {
		return nil, err
	}
	sealed := (*program.Sealed)(g.Graph)
	g.config = sealed.Config()
	for _, node := range g.config.Nodes {
		if !node.Computed() {
			g.nodes[node.ID] = node
		}
	}
	var problems diag.List
	for _, given := range g.scenario.Given {
		problems = append(problems, g.facts.Add(sealed, given)...)
	}
	g.mentioned = sync.OnceValue(func() map[string]cty.Type { return mentionedAttributes(g.config) })
	g.exact, g.guessed = g.walk(false), sync.OnceValue(func() *walk { return g.walk(true) })
	if problems = append(problems, g.factsWithoutInstance()...); problems != nil {
		g.fail("the test's Given is wrong:\n%v", problems.Sorted())
		t.FailNow()
	}
	return g, nil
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
	return address != "" && g.config.ByCall[addrs.Call(address)] != nil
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

// Warnings returns what synth found doubtful, and the checks that do not hold.
func (g *Graph) Warnings() []string {
	warnings := g.Graph.Warnings()
	for _, warning := range g.exact.warnings {
		warnings = append(warnings, warning.Error())
	}
	return warnings
}

// AssertNoWarnings checks that there are no [Graph.Warnings].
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
