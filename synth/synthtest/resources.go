package synthtest

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/program"
)

// Resource returns the struct that a resource or a data source was written as, and ends the test
// if there is no R at the address. With instance keys, its own or its modules', the struct holds that instance's elements.
func Resource[R any](g *Graph, address string) R {
	g.t.Helper()
	target, declaration, keyed := parseKeyed(address)
	if keyed && !g.AssertExists(address) {
		g.t.FailNow()
	}
	r := g.resource(declaration)
	if r == nil {
		g.t.FailNow()
	}
	written, ok := g.instance(r, target).(R)
	if !ok {
		g.fail("%s is a %T, not a %T", address, g.written(r), written)
		g.t.FailNow()
	}
	return written
}

func (g *Graph) written(r *program.Resource) any { return (*program.Sealed)(g.Graph).Declared(r.Addr) }

func (g *Graph) instance(r *program.Resource, instance addrs.Target) any {
	if g.written(r) == nil || instance.Key == addrs.NoKey && !instance.Resource.Module.Keyed() {
		return g.written(r)
	}
	return golang.Instantiate(g.written(r), r, addrs.Instance(instance))
}

// AssertEach checks a rule on every resource or data source of the type R, in all
// modules, and reports each error that it returns. There must be at least one.
// What is repeated, or in a repeated module, is checked for each instance if they are known as for [Value], and otherwise once.
func AssertEach[R any](g *Graph, rule func(address string, resource R) error) bool {
	g.t.Helper()
	found, held := false, true
	for _, r := range g.config.Resources {
		if _, ok := g.written(r).(R); !ok {
			continue
		}
		instances, known, _ := g.instances(r)
		if !known {
			instances = []addrs.Target{{Resource: r.Addr.Unkeyed()}}
		}
		for _, instance := range instances {
			found = true
			address := instance.String()
			if err := rule(address, g.instance(r, instance).(R)); err != nil {
				held = g.fail("%s: %s: %v", r.Pos, address, err)
			}
		}
	}
	if !found {
		return g.fail("there is no %s to check. The program has:%s", reflect.TypeFor[R](), list(g.Addresses()))
	}
	return held
}
