package synthtest

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/scenario"
)

// parseKeyed reads an address that has a key in any of its steps. declaration is the address without them.
func parseKeyed(address string) (target addrs.Target, declaration string, keyed bool) {
	target, err := addrs.ParseTarget(address)
	switch {
	case err != nil || target.Key == addrs.NoKey && !target.Resource.Module.Keyed():
		return target, address, false
	case target.IsModule():
		return target, string(target.Resource.Module.Call()), true
	default:
		return target, target.Resource.Declaration().String(), true
	}
}

// Instances lists the addresses of the instances of a resource or a module, in all instances of the
// modules above it that the address gives no key. It ends the test if they are not known as for [Value].
func (g *Graph) Instances(address string) []string {
	g.t.Helper()
	return spellAll(g.knownInstances(address))
}

func (g *Graph) knownInstances(address string) []addrs.Target {
	g.t.Helper()
	target, declaration, _ := parseKeyed(address)
	var all []addrs.Target
	var known bool
	if g.isModule(declaration) {
		all, known = g.moduleInstances(g.config.ByCall[addrs.Call(declaration)])
	} else if r := g.resource(declaration); r != nil {
		all, known = g.instances(r)
	} else {
		g.t.FailNow()
	}
	if !known {
		g.fail("the instances of %s need a provider, or a value for a variable. %s%s", address, supply, g.exact.hint())
		g.t.FailNow()
	}
	return slices.DeleteFunc(all, func(instance addrs.Target) bool { return !scenario.Agrees(target, instance) })
}

func (g *Graph) instances(r *program.Resource) (targets []addrs.Target, known bool) {
	instances := g.exact.Of(r)
	for _, place := range instances.Places {
		targets = append(targets, addrs.Target(place.Of(r)))
	}
	return targets, !instances.Partial
}

// factsWithoutInstance finds the keys in a test's Given that the program is known to lack.
func (g *Graph) factsWithoutInstance() (problems diag.List) {
	for r, facts := range g.facts {
		instances, known := g.instances(g.config.ByAddr[r])
		for _, fact := range facts {
			_, _, keyed := parseKeyed(fact.Address)
			if keyed && known && !slices.ContainsFunc(instances, func(i addrs.Target) bool { return scenario.Agrees(fact.Target, i) }) {
				problems = append(problems, diag.Errorf(fact.Pos, "there is no %s", fact.Address).Mend("The instances are:%s", list(spellAll(instances))))
			}
		}
	}
	return problems
}

func (g *Graph) moduleInstances(m *program.Module) (targets []addrs.Target, known bool) {
	instances, known := g.exact.Modules(m)
	for _, instance := range instances {
		targets = append(targets, addrs.ModuleTarget(instance.Resolve(m.Addr)))
	}
	return targets, known
}
