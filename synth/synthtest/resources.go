package synthtest

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/program"
)

// Resource returns the struct that a resource or a data source was written as, and ends the test
// if there is no R at the address. With an instance key, the struct holds that instance's element.
func Resource[R any](g *Graph, address string) R {
	g.t.Helper()
	instance, keyed := parseKeyed(address)
	if keyed {
		if !g.AssertExists(address) {
			g.t.FailNow()
		}
		address = instance.Resource.String()
	}
	r := g.resource(address)
	if r == nil {
		g.t.FailNow()
	}
	written, ok := g.instance(r, instance.Key).(R)
	if !ok {
		g.fail("%s is a %T, not a %T", address, g.written(r), written)
		g.t.FailNow()
	}
	return written
}

func (g *Graph) written(r *program.Resource) any { return (*program.Sealed)(g.Graph).Declared(r.Addr) }

func (g *Graph) instance(r *program.Resource, key addrs.Key) any {
	if key == addrs.NoKey {
		return g.written(r)
	}
	return golang.Instantiate(g.written(r), r, key)
}

// AssertEach checks a rule on every resource or data source of the type R, in all
// modules, and reports each error that it returns. There must be at least one.
// A ForEach or a Count is checked for each instance if they are known as for [Value], and otherwise once.
func AssertEach[R any](g *Graph, rule func(address string, resource R) error) bool {
	g.t.Helper()
	found, held := false, true
	for _, r := range g.config.Resources {
		if _, ok := g.written(r).(R); !ok {
			continue
		}
		keys, known, _ := g.keys(r)
		if !known {
			keys = []addrs.Key{addrs.NoKey}
		}
		for _, key := range keys {
			found = true
			address := r.Addr.Unkeyed().Instance(key).String()
			if err := rule(address, g.instance(r, key).(R)); err != nil {
				held = g.fail("%s: %s: %v", r.Pos, address, err)
			}
		}
	}
	if !found {
		return g.fail("there is no %s to check. The program has:%s", reflect.TypeFor[R](), list(g.Addresses()))
	}
	return held
}

// Instances lists the addresses of a resource's instances, and ends the test if they are not known as for [Value].
func (g *Graph) Instances(address string) []string {
	g.t.Helper()
	r := g.resource(address)
	if r == nil {
		g.t.FailNow()
	}
	keys, known, problems := g.keys(r)
	if !known {
		g.fail("the instances of %s need a provider, or a value for a variable. %v", address, problems.Only(diag.Error))
		g.t.FailNow()
	}
	addresses := make([]string, len(keys))
	for i, key := range keys {
		addresses[i] = r.Addr.Unkeyed().Instance(key).String()
	}
	return addresses
}

func (g *Graph) keys(r *program.Resource) (keys []addrs.Key, known bool, problems diag.List) {
	instances, known, problems := newWritten(g).scope().Expand(r.Repetition)
	for _, instance := range instances {
		keys = append(keys, instance.Key)
	}
	return keys, known, problems
}
