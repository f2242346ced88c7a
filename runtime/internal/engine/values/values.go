// Package values holds what expressions see of resources and variables during one walk of the graph.
package values

import (
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
)

// Table implements eval.Values. The order of the graph makes it safe for
// concurrent use: a resource is read only after all of its instances are set.
type Table struct {
	config    *program.Config
	variables map[string]cty.Value
	resources []*Instances
}

// Instances are the values of one resource.
type Instances struct {
	// Keys is sorted, and Values is in its order.
	Keys   []addrs.Key
	Values []cty.Value

	settle, gather sync.Once
	settled        []cty.Value
	whole          cty.Value
}

// seen returns the values as expressions see them.
func (i *Instances) seen() []cty.Value {
	i.settle.Do(func() {
		i.settled = make([]cty.Value, len(i.Values))
		for place, value := range i.Values {
			i.settled[place] = AsStored(value)
		}
	})
	return i.settled
}

// NewInstances returns instances whose values are unknown.
func NewInstances(keys []addrs.Key) *Instances {
	return &Instances{Keys: keys, Values: slices.Repeat([]cty.Value{cty.DynamicVal}, len(keys))}
}

// Find returns the place of a key.
func (i *Instances) Find(key addrs.Key) (int, bool) {
	return slices.BinarySearchFunc(i.Keys, key, addrs.Key.Compare)
}

// New returns a table in which every resource is unknown.
func New(c *program.Config, variables map[string]cty.Value) *Table {
	return &Table{c, variables, make([]*Instances, len(c.Nodes))}
}

// Set gives a resource its instances. Nil makes it unknown.
func (t *Table) Set(r *program.Resource, instances *Instances) { t.resources[r.Node.Index] = instances }

// Of returns what Set was given.
func (t *Table) Of(r *program.Resource) *Instances { return t.resources[r.Node.Index] }

// Variable implements eval.Values.
func (t *Table) Variable(name string) cty.Value { return t.variables[name] }

// Instance implements eval.Values.
func (t *Table) Instance(addr addrs.Instance) (cty.Value, bool) {
	if instances := t.Of(t.config.ByAddr[addr.Declaration()]); instances != nil {
		if i, found := instances.Find(addr.Key); found {
			return instances.seen()[i], true
		}
	}
	return cty.NilVal, false
}

// Resource implements eval.Values.
func (t *Table) Resource(addr addrs.Resource) cty.Value {
	r := t.config.ByAddr[addr.Declaration()]
	instances := t.Of(r)
	switch kind := KeyKind(r); {
	case instances == nil || kind == addrs.NoKeyKind && len(instances.Keys) == 0:
		return cty.DynamicVal
	case kind == addrs.NoKeyKind:
		return instances.seen()[0]
	default:
		instances.gather.Do(func() { instances.whole = instances.collect(kind) })
		return instances.whole
	}
}

func (i *Instances) collect(kind addrs.KeyKind) cty.Value {
	if kind == addrs.StringKeyKind {
		members := make(map[string]cty.Value, len(i.Keys))
		for place, key := range i.Keys {
			members[key.Text] = i.seen()[place]
		}
		return cty.ObjectVal(members)
	}
	if last := len(i.Keys) - 1; last >= 0 && i.Keys[last].Index != last {
		return cty.DynamicVal
	}
	return cty.TupleVal(i.seen())
}

// KeyKind is the kind of key that a resource's instances have.
func KeyKind(r *program.Resource) addrs.KeyKind {
	switch {
	case r.Count != nil:
		return addrs.IntKeyKind
	case r.ForEach != nil:
		return addrs.StringKeyKind
	default:
		return addrs.NoKeyKind
	}
}
