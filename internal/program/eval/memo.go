package eval

import (
	"math"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Memo keeps the values of the operations that several declarations share, so that each is worked
// out once. It lasts for one walk of the graph, in which nothing is read before it is final.
type Memo struct {
	shared map[expr.Expr]bool
	values sync.Map
}

// NewMemo returns an empty memo for a program.
func NewMemo(c *program.Config) *Memo { return &Memo{shared: c.Shared} }

// caches map an expr.Expr to its cty.Value, if it reads no symbol of an instance or a loop around it.
type caches struct{ everywhere, inModule *sync.Map }

// result is an outcome, and what it was made from.
type result struct {
	value    cty.Value
	failures hcl.Diagnostics
	reads
}

// reads tells how far a result holds.
type reads struct {
	// outermost is the least depth of the symbols that were read. The instance's own have depth 0.
	outermost int
	// readModule tells that it may differ between module instances.
	readModule bool
}

func (r *reads) include(other reads) {
	r.outermost, r.readModule = min(r.outermost, other.outermost), r.readModule || other.readModule
}

// turn remembers operations while the symbols stay the same. A tree that reaches one
// node by many paths would otherwise cost as much as all of those paths.
type turn struct {
	operations int
	results    map[expr.Expr]result
}

// forgetful is how many operations a turn does before it starts to remember them.
const forgetful = 64

// gate is the key, in a cache, of the sync.Once that the first instance to evaluate an expression holds.
type gate struct{ root expr.Expr }

// firstAlone has the other instances wait for the first, so that they find what they share with it in the cache.
func (ev *evaluation) firstAlone(e expr.Expr, f *frame) (value cty.Value, failures hcl.Diagnostics) {
	if _, literal := e.(*expr.Literal); literal || ev.instance.Key == addrs.NoKey && ev.module == nil {
		return ev.value(e, f)
	}
	once, ok := ev.own.everywhere.Load(gate{e})
	if !ok {
		once, _ = ev.own.everywhere.LoadOrStore(gate{e}, &sync.Once{})
	}
	first := false
	once.(*sync.Once).Do(func() {
		first = true
		value, failures = ev.value(e, f)
	})
	if first {
		return value, failures
	}
	return ev.value(e, f)
}

// remembered evaluates an operation, unless a result that still holds is at hand.
func (ev *evaluation) remembered(e expr.Expr, f *frame) (cty.Value, hcl.Diagnostics) {
	current := &ev.turn
	if f != nil {
		current = &f.turn
	}
	r, ok := current.results[e]
	if !ok {
		r = ev.cached(e, f)
		if current.operations++; current.operations == forgetful {
			current.results = map[expr.Expr]result{}
		}
		if current.results != nil {
			current.results[e] = r
		}
	}
	ev.include(r.reads)
	return r.value, slices.Clip(r.failures)
}

// cached evaluates e once if it would be the same in every instance and turn of a loop.
func (ev *evaluation) cached(e expr.Expr, f *frame) result {
	var in caches
	switch {
	case ev.memo != nil && ev.memo.shared[e]:
		if in.everywhere = &ev.memo.values; ev.module != nil {
			in.inModule = &ev.module.shared
		}
	case f != nil || ev.instance.Key != addrs.NoKey || ev.module != nil:
		in = ev.own
	}
	for _, cache := range [...]*sync.Map{in.everywhere, in.inModule} {
		if cache == nil {
			continue
		}
		if value, ok := cache.Load(e); ok {
			return result{value: value.(cty.Value), reads: reads{math.MaxInt, cache == in.inModule}}
		}
	}
	before := ev.reads
	ev.reads = reads{outermost: math.MaxInt}
	value, failures := ev.compute(e, f)
	r := result{value, failures, ev.reads}
	ev.reads = before

	cache := in.everywhere
	if r.readModule {
		cache = in.inModule
	}
	if cache != nil && r.outermost > f.level() && len(failures) == 0 {
		cache.Store(e, value)
	}
	return r
}
