// Package marks names the marks that values carry through evaluation. A value with any of them is never shown.
package marks

import "github.com/zclconf/go-cty/cty"

// Mark is the type of every mark that Corbel puts on a value.
type Mark string

const (
	// Sensitive is OpenTofu's mark. Both engines must put it on the same values, or each plans to update the other's state.
	Sensitive Mark = "sensitive"
	// Echo is on a secret's text where a provider has repeated it. OpenTofu has no such mark, so it changes no result.
	Echo Mark = "echo"
	// Ephemeral is on a value that must not be stored.
	Ephemeral Mark = "ephemeral"
)

// Without removes some marks from v, but not from its parts.
func Without(v cty.Value, unwanted ...Mark) cty.Value {
	bare, all := v.Unmark()
	for _, mark := range unwanted {
		delete(all, mark)
	}
	return bare.WithMarks(all)
}

// Within is v.ContainsMarked for whole objects. It spares the sorted names and the paths that cty makes for their attributes.
func Within(v cty.Value) bool {
	switch t := v.Type(); {
	case v.IsMarked():
		return true
	case t.IsPrimitiveType() || v.IsNull():
		return false
	case !t.IsObjectType() || !v.IsKnown():
		return v.ContainsMarked()
	}
	for name := range v.Type().AttributeTypes() {
		if Within(v.GetAttr(name)) {
			return true
		}
	}
	return false
}
