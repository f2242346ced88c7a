package addrs

import (
	"fmt"
	"math"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"
)

// Target is a module, a resource or one instance: what a move, a forget or a
// command's argument names. A module has only Resource.Module set.
type Target Instance

// ModuleTarget names everything in a module.
func ModuleTarget(m Module) Target { return Target{Resource: Resource{Module: m}} }

// IsModule reports whether t names a whole module.
func (t Target) IsModule() bool { return t.Resource.Type == "" }

// Contains reports whether t covers the instance. A resource covers all of its instances.
func (t Target) Contains(i Instance) bool {
	if t.IsModule() {
		return t.Resource.Module.Contains(i.Resource.Module)
	}
	return t.Resource == i.Resource && (t.Key == NoKey || t.Key == i.Key)
}

func (t Target) String() string {
	if t.IsModule() {
		return string(t.Resource.Module)
	}
	return Instance(t).String()
}

// ParseTarget reads the address of a module, a resource or an instance.
func ParseTarget(text string) (Target, error) {
	traversal, problems := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if !problems.HasErrors() {
		if target, ok := targetOf(traversal); ok {
			return target, nil
		}
	}
	return Target{}, fmt.Errorf(`%q is not an address such as module.NAME, TYPE.NAME or TYPE.NAME["KEY"]`, text)
}

// ParseInstance reads the address of a resource instance.
func ParseInstance(text string) (Instance, error) {
	target, err := ParseTarget(text)
	if err == nil && target.IsModule() {
		return Instance{}, fmt.Errorf("%s is a module, not a resource", text)
	}
	return Instance(target), err
}

// ParseResource reads the address of a resource, without an instance key.
func ParseResource(text string) (Resource, error) {
	instance, err := ParseInstance(text)
	if err == nil && instance.Key != NoKey {
		return Resource{}, fmt.Errorf("%s is one instance, not a whole resource", text)
	}
	return instance.Resource, err
}

// ParseModule reads a module path. The empty string is the root.
func ParseModule(text string) (Module, error) {
	if text == "" {
		return Root, nil
	}
	target, err := ParseTarget(text)
	if err == nil && !target.IsModule() {
		return Root, fmt.Errorf("%s is a resource, not a module", text)
	}
	return target.Resource.Module, err
}

// segment is a name and the key in brackets that may follow it.
type segment struct {
	name string
	key  Key
}

func targetOf(traversal hcl.Traversal) (Target, bool) {
	rest, ok := segmentsOf(traversal)
	if !ok {
		return Target{}, false
	}
	var r Resource
	for len(rest) >= 2 && rest[0] == (segment{name: "module"}) {
		r.Module = r.Module.Child(rest[1].name, rest[1].key)
		rest = rest[2:]
	}
	if len(rest) == 0 {
		return Target{Resource: r}, true
	}
	if rest[0] == (segment{name: "data"}) {
		r.Mode, rest = Data, rest[1:]
	} else if rest[0] == (segment{name: "ephemeral"}) && len(rest) == 3 {
		r.Mode, rest = Ephemeral, rest[1:]
	}
	if len(rest) != 2 || rest[0].key != NoKey {
		return Target{}, false
	}
	r.Type, r.Name = rest[0].name, rest[1].name
	return Target{r, rest[1].key}, true
}

func segmentsOf(traversal hcl.Traversal) ([]segment, bool) {
	var segments []segment
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			segments = append(segments, segment{name: step.Name})
		case hcl.TraverseAttr:
			segments = append(segments, segment{name: step.Name})
		case hcl.TraverseIndex:
			last := &segments[len(segments)-1]
			key, ok := KeyOf(step.Key)
			if !ok || last.key != NoKey {
				return nil, false
			}
			last.key = key
		default:
			return nil, false
		}
	}
	return segments, true
}

// KeyOf turns a known, unmarked string or a whole number from zero up into a key.
func KeyOf(value cty.Value) (Key, bool) {
	if !value.IsKnown() || value.IsNull() || value.IsMarked() {
		return NoKey, false
	}
	if value.Type() == cty.String {
		return StringKey(value.AsString()), true
	}
	var index int
	if gocty.FromCtyValue(value, &index) != nil || index < 0 || index > math.MaxInt32 {
		return NoKey, false
	}
	return IntKey(index), true
}

// Touching returns the test for whether any of the targets may have an instance of a resource, in any
// instance of its module. Its cost does not grow with the resources that they name.
func Touching(targets []Target) func(Declaration) bool {
	var modules []Call
	resources := map[Declaration]bool{}
	for _, target := range targets {
		if target.IsModule() {
			modules = append(modules, target.Resource.Module.Call())
		} else {
			resources[target.Resource.Declaration()] = true
		}
	}
	return func(d Declaration) bool {
		return resources[d] || slices.ContainsFunc(modules, func(module Call) bool { return module.Contains(d.Module) })
	}
}
