package differential

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/runtime"
)

// knownCause is an edit or a drift that the test has made.
type knownCause struct {
	// item is nil for a change of a module's size, which bears on all that is at or below level.
	item  *item
	level int
	// attributes are those that the cause may be put down to. The empty name is the whole object.
	attributes []string
	// drifted is the ID of the object, if the cause is drift.
	drifted string
}

// Random edits make the program, and each time it has converged, two more are made whose
// effects are watched. Every change in every round must be put down to one of those that can reach it.
func TestEveryChangeNamesItsKnownCause(t *testing.T) {
	var knockOns atomic.Int64
	t.Cleanup(func() {
		t.Log(knockOns.Load(), "knock-on causes")
		assert.Positive(t, knockOns.Load())
	})
	eachSeed(t, 4, func(t *testing.T, seed int) {
		a, dir := newAuthor(seed), t.TempDir()
		a.design.rounds = seed%3 == 0
		for step := range 3 {
			r := a.next(nil)
			a.design.protected = nil
			t.Logf("step %d: %s", step, r)
			require.NoError(t, applyWithCorbel(t, dir, &a.design, run{altered: r.altered}).err)
			a.design.moves, a.design.forgets, a.design.imports = nil, nil, nil
			// A lookup may have been read before what it finds was changed.
			for changed := true; changed; {
				changed = slices.ContainsFunc(applyWithCorbel(t, dir, &a.design, run{}).calls, changes)
			}

			a.run, a.existing = run{}, objectsIn(t, dir)
			known := []knownCause{a.cause(), a.cause()}
			t.Logf("watching: %s", a.run)
			knockOns.Add(requireExplained(t, dir, &a.design, a.run, known))
		}
	})
}

func (a *author) cause() knownCause {
	it := pick(a, a.design.items[1:]...)
	switch choice := a.IntN(8); {
	case choice == 0 && !it.data && len(a.design.instanceNames(it)) > 0 && a.run.replace == "" && !a.design.rounds:
		a.run.replace = a.design.firstInstance(it)
		return knownCause{item: it, attributes: []string{""}}
	case choice == 1 && it.repetition != once:
		it.size = a.IntN(4)
		a.note("%s has the size %d", it.name, it.size)
		return knownCause{item: it, attributes: []string{""}}
	case choice == 2:
		level := 1 + a.IntN(2)
		a.design.modules[level].size = 1 + a.IntN(3)
		a.note("level %d has the size %d", level, a.design.modules[level].size)
		return knownCause{level: level, attributes: []string{""}}
	case choice == 3 || choice == 4:
		a.existing = slices.DeleteFunc(a.existing, func(o recorder.Object) bool { return o.Name == anchor })
		if len(a.existing) > 0 {
			a.drift(nil)
			object := a.run.altered[len(a.run.altered)-1]
			name, _, _ := strings.Cut(strings.ReplaceAll(object.Name, "@", "."), ".")
			if i := slices.IndexFunc(a.design.items, func(it *item) bool { return it.name == name }); i >= 0 {
				return knownCause{item: a.design.items[i], attributes: []string{"", "key", "value", "output", "tags"}, drifted: object.ID}
			}
		}
		fallthrough
	case choice == 5:
		a.update(it)
		return knownCause{item: it, attributes: []string{"value", "tags"}}
	default:
		a.replace(it)
		return knownCause{item: it, attributes: []string{"key"}}
	}
}

// requireExplained applies a design, and returns how many changes were put down to another object.
func requireExplained(t *testing.T, dir string, d *design, r run, known []knownCause) (knockOns int64) {
	r.prepare(t, dir)
	stack, err := runtime.New(d.program(recorder.In(dir)), runtime.Options{Dir: dir})
	require.NoError(t, err)
	upstream := d.dependencies()
	options := []runtime.Option{runtime.Review(func(p *runtime.Plan) error {
		for _, change := range p.Changes() {
			require.NotEmpty(t, change.Causes, "%s has no cause\n%s", change.Address, p)
			for _, cause := range change.Causes {
				explained := slices.ContainsFunc(known, func(k knownCause) bool { return k.is(d, cause, upstream) })
				require.True(t, explained, "%s is put down to %+v\n%s", change.Address, cause, p)
				if cause.Address != change.Address {
					knockOns++
					require.Contains(t, upstream[declaration(change.Address)], declaration(cause.Address), "%s\n%s", change.Address, p)
					require.Contains(t, change.Why, cause.Address)
				}
			}
		}
		return nil
	})}
	if r.replace != "" {
		options = append(options, runtime.Replace(r.replace))
	}
	_, err = stack.Apply(t.Context(), options...)
	require.NoError(t, err)
	return knockOns
}

func (k knownCause) is(d *design, cause runtime.Cause, upstream map[string][]string) bool {
	address := declaration(cause.Address)
	if cause.Drift && strings.Contains(address, "data.") {
		// The program does not say which object a lookup finds, so what it reads is the end of the chain.
		return k.drifted != "" && slices.Contains(upstream[address], d.address(k.item))
	}
	same := slices.ContainsFunc(d.items, func(it *item) bool {
		return d.address(it) == address && (it == k.item || k.item == nil && it.module >= k.level)
	})
	return same && cause.Drift == (k.drifted != "") && slices.Contains(k.attributes, cause.Attribute)
}
