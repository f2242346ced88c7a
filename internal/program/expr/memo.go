package expr

import "slices"

// Memo keeps a recursive function linear on a tree that reaches its nodes by many paths. It
// remembers only the results that took long, so small trees cost next to nothing. The zero Memo is ready.
type Memo[K comparable, V any] struct {
	results map[K]V
	steps   int
}

// quick is the most steps that are taken again in place of being remembered.
const quick = 32

// Do returns what work gives, or gave before, for the key.
func (m *Memo[K, V]) Do(key K, work func() V) V {
	m.steps++
	if result, ok := m.results[key]; ok {
		return result
	}
	start := m.steps
	result := work()
	if m.steps-start > quick {
		if m.results == nil {
			m.results = map[K]V{}
		}
		m.results[key], m.steps = result, start
	}
	return result
}

// Exceeds reports whether e, written out, has more nodes than the limit. It takes no more steps than that.
func Exceeds(e Expr, limit int) bool {
	var count func(Expr)
	count = func(e Expr) {
		if limit--; limit >= 0 {
			Children(e, count)
		}
	}
	count(e)
	return limit < 0
}

// Unbound finds the symbols that expressions use and do not bind, other than those of modules.
type Unbound struct{ memo Memo[Expr, []*Symbol] }

// In lists those of e, each once. The caller must not change the list.
func (u *Unbound) In(e Expr) []*Symbol {
	if symbol, ok := e.(*Symbol); ok && symbol.Module == "" {
		return []*Symbol{symbol}
	}
	return u.memo.Do(e, func() (found []*Symbol) {
		loop, _ := e.(*For)
		inBody := false
		Children(e, func(child Expr) {
			for _, symbol := range u.In(child) {
				if bound := inBody && (symbol == loop.Key || symbol == loop.Value); !bound && !slices.Contains(found, symbol) {
					found = append(found, symbol)
				}
			}
			inBody = loop != nil
		})
		return found
	})
}
