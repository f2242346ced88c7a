package state

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"unique"

	"github.com/corbel-iac/corbel/internal/addrs"
)

// MaxDependencies limits the sum, over all objects, of the resources that each depends on at any distance.
const MaxDependencies = 20_000_000

// Dependency is a resource address the size of a pointer: a chain of n resources stores n²/2 of them.
type Dependency struct{ handle unique.Handle[spelled] }

type spelled struct {
	addr addrs.Declaration
	text string
}

// On returns the dependency on a resource.
func On(r addrs.Declaration) Dependency { return Dependency{unique.Make(spelled{r, r.String()})} }

// Resource is what is depended on.
func (d Dependency) Resource() addrs.Declaration { return d.handle.Value().addr }

func (d Dependency) String() string { return d.handle.Value().text }

func (d Dependency) compare(other Dependency) int {
	if d == other {
		return 0
	}
	return strings.Compare(d.String(), other.String())
}

// Dependencies is an immutable set of resources: some of its own, and those of
// the sets that it inherits. The journal writes each set once, in that form,
// and a state file gets the whole closure. Nil is the empty set.
type Dependencies struct {
	own       []Dependency
	inherited []*Dependencies

	once    sync.Once
	closure []Dependency
}

// NewDependencies returns the union of its arguments, at the cost of their
// number and not of their size. It keeps own. Nil sets are ignored.
func NewDependencies(own []Dependency, inherited ...*Dependencies) *Dependencies {
	inherited = slices.DeleteFunc(slices.Clone(inherited), func(d *Dependencies) bool { return d == nil })
	switch {
	case len(own) == 0 && len(inherited) == 0:
		return nil
	case len(own) == 0 && len(inherited) == 1:
		return inherited[0]
	}
	slices.SortFunc(own, Dependency.compare)
	return &Dependencies{own: slices.Compact(own), inherited: inherited}
}

// Parts returns what d, which is not nil, was made of. Do not change it.
func (d *Dependencies) Parts() (own []Dependency, inherited []*Dependencies) {
	return d.own, d.inherited
}

// Closure returns every member, sorted as in a state file. It is computed once. Do not change it.
func (d *Dependencies) Closure() []Dependency {
	if d == nil {
		return nil
	}
	d.once.Do(func() { d.closure = merge(d.own, union(d.inherited)) })
	return d.closure
}

// All yields the closure as addresses.
func (d *Dependencies) All() iter.Seq[addrs.Declaration] {
	return func(yield func(addrs.Declaration) bool) {
		for _, dependency := range d.Closure() {
			if !yield(dependency.Resource()) {
				return
			}
		}
	}
}

// Equal reports whether both sets have the same members.
func (d *Dependencies) Equal(other *Dependencies) bool {
	return d == other || slices.Equal(d.Closure(), other.Closure())
}

func union(sets []*Dependencies) []Dependency {
	switch len(sets) {
	case 0:
		return nil
	case 1:
		return sets[0].Closure()
	}
	return merge(union(sets[:len(sets)/2]), union(sets[len(sets)/2:]))
}

func merge(a, b []Dependency) []Dependency {
	if len(a) < len(b) {
		a, b = b, a
	}
	if len(b) == 0 {
		return a
	}
	merged := make([]Dependency, 0, len(a)+1)
	for len(a) > 0 && len(b) > 0 {
		switch order := a[0].compare(b[0]); {
		case order < 0:
			merged, a = append(merged, a[0]), a[1:]
		case order > 0:
			merged, b = append(merged, b[0]), b[1:]
		default:
			b = b[1:]
		}
	}
	return append(append(merged, a...), b...)
}

// ErrTooManyDependencies means that a state would pass MaxDependencies.
var ErrTooManyDependencies = fmt.Errorf("the state would list more than %d dependencies, counting each object's "+
	"indirect ones too; shorten the longest chains of references, or split the program into several stacks", MaxDependencies)

// CheckDependencies returns ErrTooManyDependencies if objects with these sets would
// pass the limit. Given sets before those that inherit them, it stops as soon as it knows.
func CheckDependencies(perObject iter.Seq[*Dependencies]) error {
	total := 0
	for set := range perObject {
		if total += len(set.Closure()); total > MaxDependencies {
			return ErrTooManyDependencies
		}
	}
	return nil
}
