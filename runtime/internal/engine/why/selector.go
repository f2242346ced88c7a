package why

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// selector is the part of a value that its reader looks at. Nil is all of it. Equal selectors are one pointer.
type selector struct {
	kind selection
	key  addrs.Key
	rest *selector
}

type selection uint8

const (
	// byKey takes an attribute or an element, and anyKey each of them.
	byKey selection = iota
	anyKey
	// presence asks only whether the value is there.
	presence
)

var (
	present = &selector{kind: presence}
	// shape asks which elements a collection has.
	shape = &selector{kind: anyKey, rest: present}
)

func (m *memory) intern(s selector) *selector {
	if m.selectors[s] == nil {
		m.selectors[s] = &s
	}
	return m.selectors[s]
}

// at selects an element. Without a key it selects each.
func (m *memory) at(key addrs.Key, rest *selector) *selector {
	if key == addrs.NoKey {
		return m.intern(selector{kind: anyKey, rest: rest})
	}
	return m.intern(selector{byKey, key, rest})
}

// element splits off the first step. The key is NoKey if every element counts.
func (s *selector) element() (addrs.Key, *selector) {
	if s == nil || s.kind == presence {
		return addrs.NoKey, s
	}
	return s.key, s.rest
}

// differs compares the selected parts of two values without marks.
func (s *selector) differs(before, after cty.Value) bool {
	switch {
	case s == nil:
		return plan.Differs(before, after)
	case before.IsNull() || after.IsNull():
		return before.IsNull() != after.IsNull() && (s.kind == presence || plan.Differs(before, after))
	case s.kind == presence:
		return false
	case !after.IsKnown() || !after.CanIterateElements() || !before.CanIterateElements() || after.Type().IsSetType() || before.Type().IsSetType():
		if s.kind == byKey && s.rest == present && after.IsWhollyKnown() && after.Type().IsSetType() && before.Type().IsSetType() {
			return !before.HasElement(s.key.Value()).RawEquals(after.HasElement(s.key.Value()))
		}
		return plan.Differs(before, after)
	case s.kind == byKey:
		return s.rest.differsAt(before, after, s.key.Value())
	case before.LengthInt() != after.LengthInt():
		return true
	}
	for key := range after.Elements() {
		if s.rest.differsAt(before, after, key) {
			return true
		}
	}
	return false
}

func (s *selector) differsAt(before, after, key cty.Value) bool {
	old, _ := objchange.At(before, cty.IndexPath(key))
	planned, _ := objchange.At(after, cty.IndexPath(key))
	return s.differs(old, planned)
}
