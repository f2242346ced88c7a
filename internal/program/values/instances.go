package values

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
)

// Place tells the instances of one declared resource apart.
type Place struct {
	Module addrs.Module
	Key    addrs.Key
}

// PlaceOf returns the place of an instance.
func PlaceOf(i addrs.Instance) Place { return Place{i.Resource.Module, i.Key} }

// Of is the inverse of PlaceOf.
func (p Place) Of(r *program.Resource) addrs.Instance { return r.Addr.In(p.Module).Instance(p.Key) }

// Compare orders places as their addresses are ordered.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Module, other.Module), p.Key.Compare(other.Key))
}

// Instances are the values of one resource, in all instances of its module.
type Instances struct {
	// Places is sorted, and Values is in its order.
	Places []Place
	Values []cty.Value
	// Partial tells that a module instance which has no place here may have some all the same.
	Partial bool

	allocate sync.Once
	read     []readValue
	wholes   gathered
}

// NewInstances returns instances whose values are unknown.
func NewInstances(expanded []Instance) *Instances {
	places := make([]Place, len(expanded))
	for i, instance := range expanded {
		places[i] = instance.Place
	}
	return &Instances{Places: places, Values: slices.Repeat([]cty.Value{cty.DynamicVal}, len(places))}
}

// Add appends an instance that sorts after all others.
func (i *Instances) Add(place Place, value cty.Value) {
	i.Places, i.Values = append(i.Places, place), append(i.Values, value)
}

// Find returns the index of a place.
func (i *Instances) Find(place Place) (int, bool) {
	return slices.BinarySearchFunc(i.Places, place, Place.Compare)
}

// In returns the range of the instances in one module instance.
func (i *Instances) In(module addrs.Module) (from, to int) {
	from, _ = i.Find(Place{Module: module})
	return from, from + sort.Search(len(i.Places)-from, func(n int) bool { return i.Places[from+n].Module != module })
}

type readValue struct {
	once  sync.Once
	value cty.Value
}

// seen returns a value as expressions see it. Those of other module instances need not be final yet.
func (i *Instances) seen(index int) cty.Value {
	i.allocate.Do(func() { i.read = make([]readValue, len(i.Values)) })
	read := &i.read[index]
	read.once.Do(func() { read.value = AsStored(i.Values[index]) })
	return read.value
}

func (i *Instances) whole(r program.Repetition, module addrs.Module) cty.Value {
	from, to := i.In(module)
	switch {
	case from == to && (i.Partial || !r.Repeats()):
		return cty.DynamicVal
	case !r.Repeats():
		return i.seen(from)
	default:
		return i.wholes.get(module, func() cty.Value {
			seen := make([]cty.Value, to-from)
			for n := range seen {
				seen[n] = i.seen(from + n)
			}
			return gather(r.KeyKind(), seen, func(n int) addrs.Key { return i.Places[from+n].Key })
		})
	}
}

// gather makes one value of the instances of a resource or a module, which are in the order of their keys.
func gather(kind addrs.KeyKind, instances []cty.Value, key func(int) addrs.Key) cty.Value {
	switch last := len(instances) - 1; {
	case kind == addrs.StringKeyKind:
		members := make(map[string]cty.Value, len(instances))
		for n, value := range instances {
			members[key(n).Text] = value
		}
		return cty.ObjectVal(members)
	case kind == addrs.NoKeyKind && last < 0:
		return cty.NullVal(cty.DynamicPseudoType)
	case kind == addrs.NoKeyKind:
		return instances[0]
	case last >= 0 && key(last).Index != last:
		return cty.DynamicVal
	default:
		return cty.TupleVal(instances)
	}
}

// gathered makes a value at most once for each module instance.
type gathered struct {
	mu     sync.Mutex
	values map[addrs.Module]cty.Value
}

func (g *gathered) get(module addrs.Module, build func() cty.Value) cty.Value {
	g.mu.Lock()
	defer g.mu.Unlock()
	value, ok := g.values[module]
	if !ok {
		if value = build(); g.values == nil {
			g.values = map[addrs.Module]cty.Value{}
		}
		g.values[module] = value
	}
	return value
}
