package eval

import (
	"fmt"
	"math/big"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// MaxInstances is the most instances that a resource or a module may have, over all instances of the modules above it.
const MaxInstances = 1_000_000

// ErrTooManyInstances is the refusal of more.
var ErrTooManyInstances = diag.Diagnostic{
	Summary: fmt.Sprintf("a resource or a module can have at most %d instances", MaxInstances),
	Detail:  "Check the value, or split the declaration.",
}

// Instance is one repetition of a declaration.
type Instance struct {
	Key addrs.Key
	// Value is the element of a ForEach, and otherwise cty.NilVal.
	Value cty.Value
}

// Expand lists the instances of a resource or a module in the order of their keys.
// known is false while the keys cannot be told, and after an error.
func (s Scope) Expand(r program.Repetition) (instances []Instance, known bool, problems diag.List) {
	over, attribute := r.Over()
	expand := expandForEach
	if r.Count != nil {
		expand = expandCount
	} else if r.Enabled != nil {
		expand = expandEnabled
	}
	if over == nil {
		return []Instance{{}}, true, nil
	}
	value, problems := s.Value(over)
	if value.HasMarkDeep(marks.Ephemeral) {
		problems = diag.List{program.EphemeralUse{}.Refusal("what decides the instances")}
	}
	if problems == nil {
		var err error
		instances, known, err = expand(value)
		if err == nil && !known && s.dependsOnChance(over, expand) {
			err = diag.Diagnostic{
				Summary: "the instances depend on timestamp, uuid or bcrypt, which have no result until the plan is applied",
				Detail:  "Use plantimestamp, or a resource of the time or the random provider.",
			}
		}
		problems = diag.FromError(err)
	}
	return instances, known, about(attribute, problems)
}

// dependsOnChance tells that only impure functions keep the keys unknown, so that no later round would know them.
func (s Scope) dependsOnChance(over expr.Expr, expand func(cty.Value) ([]Instance, bool, error)) bool {
	value, _ := s.evaluator.Applying().Scope(s.values).In(s.module).Value(over)
	_, known, _ := expand(value)
	return known
}

func expandForEach(v cty.Value) ([]Instance, bool, error) {
	v = marks.Without(v, marks.Echo)
	switch t := v.Type(); {
	case v.IsMarked():
		return nil, false, diag.Diagnostic{
			Summary: "instance keys cannot be sensitive, since they show in addresses",
			Detail:  "Use other keys, or wrap the collection in Nonsensitive if they may be shown.",
		}
	case v.IsNull():
		return nil, false, diag.Diagnostic{Summary: "the collection is null", Detail: "Use an empty one for no instances."}
	case !t.IsMapType() && !t.IsObjectType() && !t.IsSetType() && t != cty.DynamicPseudoType:
		return nil, false, fmt.Errorf("a map or a set of strings is required, not a %s", t.FriendlyName())
	case !v.IsKnown() || t.IsSetType() && !v.IsWhollyKnown():
		return nil, false, nil
	case v.LengthInt() > MaxInstances:
		return nil, false, ErrTooManyInstances
	}
	instances := make([]Instance, 0, v.LengthInt())
	for key, element := range v.Elements() {
		if key.IsNull() || key.Type() != cty.String {
			return nil, false, diag.Diagnostic{Summary: "a set of instance keys must hold strings, and no null"}
		}
		instances = append(instances, Instance{addrs.StringKey(key.AsString()), element})
	}
	return instances, true, nil
}

func expandCount(v cty.Value) ([]Instance, bool, error) {
	// Terraform lets a count be sensitive: indexes reveal little.
	v, _ = v.Unmark()
	number, err := convert.Convert(v, cty.Number)
	switch {
	case err == nil && !number.IsKnown():
		return nil, false, nil
	case err != nil || number.IsNull() || !number.AsBigFloat().IsInt() || number.AsBigFloat().Sign() < 0:
		return nil, false, diag.Diagnostic{Summary: "the count must be a whole number, zero or more"}
	}
	count, accuracy := number.AsBigFloat().Int64()
	if accuracy != big.Exact || count > MaxInstances {
		return nil, false, ErrTooManyInstances
	}
	instances := make([]Instance, count)
	for i := range instances {
		instances[i].Key = addrs.IntKey(i)
	}
	return instances, true, nil
}

func expandEnabled(v cty.Value) ([]Instance, bool, error) {
	if v = marks.Without(v, marks.Echo); v.IsMarked() {
		return nil, false, diag.Diagnostic{Summary: "whether there is an instance cannot be sensitive, since the plan shows it"}
	}
	switch enabled, err := convert.Convert(v, cty.Bool); {
	case err != nil || enabled.IsNull():
		return nil, false, diag.Diagnostic{Summary: "enabled must be true or false"}
	case !enabled.IsKnown():
		return nil, false, nil
	case enabled.True():
		return []Instance{{}}, true, nil
	default:
		return nil, true, nil
	}
}
