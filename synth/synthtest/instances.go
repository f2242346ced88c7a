package synthtest

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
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
	target, declaration, _ := parseKeyed(address)
	var all []addrs.Target
	var known bool
	var problems diag.List
	if g.isModule(declaration) {
		all, known = g.moduleInstances(g.config.ByCall[addrs.Call(declaration)])
	} else if r := g.resource(declaration); r != nil {
		all, known, problems = g.instances(r)
	} else {
		g.t.FailNow()
	}
	if !known {
		g.fail("the instances of %s need a provider, or a value for a variable. %v", address, slices.Concat(g.values().problems, problems).Only(diag.Error))
		g.t.FailNow()
	}
	addresses := []string{}
	for _, instance := range all {
		if agrees(target, instance) {
			addresses = append(addresses, instance.String())
		}
	}
	return addresses
}

// agrees reports whether an instance of what a target names has each key that the target gives.
func agrees(target, instance addrs.Target) bool {
	return (target.Key == addrs.NoKey || target.Key == instance.Key) &&
		slices.EqualFunc(target.Resource.Module.Steps(), instance.Resource.Module.Steps(), func(given, step addrs.Step) bool {
			return given.Key() == addrs.NoKey || given.Key() == step.Key()
		})
}

func (g *Graph) instances(r *program.Resource) (targets []addrs.Target, known bool, problems diag.List) {
	instances, known, problems := g.values().Expand(g.values().evaluator, r)
	for _, instance := range instances {
		targets = append(targets, addrs.Target(instance.Of(r)))
	}
	return targets, known, problems
}

func (g *Graph) moduleInstances(m *program.Module) (targets []addrs.Target, known bool) {
	instances, known := g.values().Modules(m)
	for _, instance := range instances {
		targets = append(targets, addrs.ModuleTarget(instance.Resolve(m.Addr)))
	}
	return targets, known
}
