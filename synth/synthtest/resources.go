package synthtest

import (
	"fmt"
	"reflect"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
)

// Resource returns the struct that a resource or a data source was written as, in Go or in HCL, and ends the test
// if there is no R at the address. With instance keys, its own or its modules', the struct holds that instance's elements.
func Resource[R any](g *Graph, address string) R {
	g.t.Helper()
	r, instance := g.existing(address)
	written, ok := writtenAs[R](g, r)
	if !ok {
		is := r.Addr.Type
		if g.written(r) != nil {
			is = fmt.Sprintf("%T", g.written(r))
		}
		g.fail("%s is a %s, not a %T", address, is, written)
		g.t.FailNow()
	}
	return instantiate(written, *r, instance)
}

// existing ends the test unless there is a resource at the address, with an instance for any keys.
func (g *Graph) existing(address string) (*program.Resource, addrs.Target) {
	g.t.Helper()
	target, declaration, keyed := parseKeyed(address)
	if keyed && !g.AssertExists(address) {
		g.t.FailNow()
	}
	r := g.resource(declaration)
	if r == nil {
		g.t.FailNow()
	}
	return r, target
}

// written is nil for what Go did not declare with a struct.
func (g *Graph) written(r *program.Resource) any { return (*program.Sealed)(g.Graph).Declared(r.Addr) }

func writtenAs[R any](g *Graph, r *program.Resource) (written R, ok bool) {
	if t := reflect.TypeFor[R](); r.Body.Loaded && govalue.Declares(t, r.Addr) {
		govalue.FillAsWritten(&written, govalue.BodyObject(r.Body, t))
		return written, true
	}
	written, ok = g.written(r).(R)
	return written, ok
}

func instantiate[R any](written R, r program.Resource, instance addrs.Target) R {
	if instance.Key == addrs.NoKey && !instance.Resource.Module.Keyed() {
		return written
	}
	if r.Body.Loaded && r.ForEach != nil {
		// In HCL any expression may be a set, which has no index.
		byKey := govalue.NewLoop(r.ForEach)
		byKey.ResultKey, byKey.Result, r.ForEach = byKey.Key, byKey.Value, byKey
	}
	return govalue.Instantiate(written, &r, addrs.Instance(instance)).(R)
}

// AssertEach checks a rule on every resource or data source of the type R, in all
// modules, those of HCL too, and reports each error that it returns. There must be at least one.
// What is repeated, or in a repeated module, is checked for each instance if they are known as for [Value], and otherwise once.
func AssertEach[R any](g *Graph, rule func(address string, resource R) error) bool {
	g.t.Helper()
	found, held := false, true
	for _, r := range g.config.Resources {
		written, ok := writtenAs[R](g, r)
		if !ok {
			continue
		}
		instances, known := g.instances(r)
		if !known {
			instances = []addrs.Target{{Resource: r.Addr.Unkeyed()}}
		}
		for _, instance := range instances {
			found = true
			address := instance.String()
			if err := rule(address, instantiate(written, *r, instance)); err != nil {
				held = g.fail("%s: %s: %v", r.Pos, address, err)
			}
		}
	}
	if !found {
		return g.fail("there is no %s to check. The program has:%s", reflect.TypeFor[R](), list(g.Addresses()))
	}
	return held
}
