package keyring

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/encryption"
)

// Arguments are those of one block. No problem that they report quotes a value.
type Arguments struct {
	block    encryption.Block
	taken    []string
	problems diag.List
}

// Take sets into, unless the argument is absent or null.
func Take[T string | bool | int | []uint8 | []string | map[string]string](a *Arguments, name string, into *T) {
	a.taken = append(a.taken, name)
	argument, given := a.block.Arguments[name]
	if a.problems = append(a.problems, argument.Problems...); !given || argument.Problems != nil {
		return
	}
	wanted, _ := gocty.ImpliedType(*into)
	value, _ := argument.Value.UnmarkDeep()
	value, err := convert.Convert(value, wanted)
	if err != nil || !value.IsNull() && gocty.FromCtyValue(value, into) != nil {
		a.Require(false, name+" must be a "+wanted.FriendlyName()+" that fits")
	}
}

// Require reports what must hold and does not, unless there is a problem already, from which it may follow.
func (a *Arguments) Require(holds bool, otherwise string) {
	if !holds && a.problems == nil {
		a.problems = diag.List{diag.Errorf(a.block.Pos, "%s: %s", a.block.Address(), otherwise)}
	}
}

// finish refuses the arguments that nothing took, and names them before any other problem.
func (a *Arguments) finish() error {
	for _, name := range slices.Sorted(maps.Keys(a.block.Arguments)) {
		if !slices.Contains(a.taken, name) {
			return diag.List{diag.Errorf(a.block.Pos, "%s: Corbel does not support the argument %q", a.block.Address(), name)}
		}
	}
	return a.problems.Err()
}
