package program

import (
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
)

// HasEphemerals reports whether any value of the program can be ephemeral.
func (c *Config) HasEphemerals() bool {
	return c.ReadsPhase || slices.ContainsFunc(c.Resources, (*Resource).IsEphemeral) ||
		slices.ContainsFunc(c.Variables, func(v *Variable) bool { return v.Ephemeral }) || slices.ContainsFunc(c.Values, (*Value).IsEphemeral)
}

// IsEphemeral reports whether r, which may be nil, is an ephemeral resource.
func (r *Resource) IsEphemeral() bool { return r != nil && r.Addr.Mode == addrs.Ephemeral }

// IsEphemeral reports whether v or its variable is called so.
func (v *Value) IsEphemeral() bool { return v.Ephemeral || v.Variable != nil && v.Variable.Ephemeral }

// EphemeralUse is a place that an ephemeral value reaches.
type EphemeralUse struct {
	// Attribute is a dotted path.
	Attribute string
	Pos       diag.Pos
	// Route starts at the value's source. It is empty if only evaluation has found the use.
	Route []string
}

// Refusal is the error for a place that is stored.
func (u EphemeralUse) Refusal(place string) diag.Diagnostic {
	var route strings.Builder
	for i, step := range u.Route {
		if i == 0 {
			route.WriteString("It comes from " + step + "\n")
		} else {
			route.WriteString("      through " + step + "\n")
		}
	}
	return diag.Errorf(u.Pos, "an ephemeral value reaches %s", place).On("", u.Attribute).Mend(
		"%sIt may go only to provider settings, write-only attributes, ephemeral resources, conditions and provisioners.", route.String())
}

// NotWriteOnly is the place to refuse in a managed resource.
const NotWriteOnly = "an argument that is stored, since it is not write-only"
