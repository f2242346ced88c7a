package values

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// AsStored gives numbers the precision that they have once read from a state. Arithmetic rounds to its
// operands' precision, so a result would otherwise depend on where its inputs come from:
// a provider, a saved plan or the state.
func AsStored(value cty.Value) cty.Value {
	if !holdsNumbers(value.Type()) {
		return value
	}
	// The callback never fails.
	stored, _ := cty.Transform(value, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if !part.Type().Equals(cty.Number) || !part.IsKnown() || part.IsNull() {
			return part, nil
		}
		bare, marks := part.Unmark()
		if number, err := cty.ParseNumberVal(bare.AsBigFloat().Text('f', -1)); err == nil {
			part = number.WithMarks(marks)
		}
		return part, nil
	})
	return stored
}

func holdsNumbers(t cty.Type) bool {
	switch {
	case t.IsCollectionType():
		return holdsNumbers(t.ElementType())
	case t.IsTupleType():
		return slices.ContainsFunc(t.TupleElementTypes(), holdsNumbers)
	case t.IsObjectType():
		for _, member := range t.AttributeTypes() {
			if holdsNumbers(member) {
				return true
			}
		}
	}
	return t.Equals(cty.Number)
}
