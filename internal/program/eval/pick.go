package eval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
)

// Pick returns the place, among its provider's Keys, of the one that an instance of a resource names.
// known is false while that cannot be told, and after an error.
func (s Scope) Pick(r *program.Resource) (place int, known bool, problems diag.List) {
	refuse := func(problem diag.Diagnostic) (int, bool, diag.List) {
		return 0, false, about(program.ProviderArgument, diag.List{problem})
	}
	value, problems := s.Value(r.ProviderKey)
	if problems != nil {
		return 0, false, about(program.ProviderArgument, problems)
	}
	if value = marks.Without(value, marks.Echo); value.ContainsMarked() {
		return refuse(diag.Errorf(diag.Pos{}, "the key of a provider's instance cannot be sensitive or ephemeral, since the state shows it"))
	}
	key, err := convert.Convert(value, cty.String)
	if err != nil || key.IsNull() {
		return refuse(diag.Errorf(diag.Pos{}, "the key of a provider's instance must be a string"))
	}
	if !key.IsKnown() {
		return 0, false, nil
	}
	if place, known = slices.BinarySearchFunc(r.Provider.Keys, addrs.StringKey(key.AsString()), addrs.Key.Compare); !known {
		return refuse(diag.Errorf(diag.Pos{}, "the provider %s has no instance %q", r.Provider.Addr, key.AsString()).
			Mend("Add that key to the for_each of the provider block at %s.", r.Provider.Pos))
	}
	return place, true, nil
}
