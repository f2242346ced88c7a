package statefile

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// The guard is an entry whose provider configuration exists nowhere. Terraform and OpenTofu refuse to plan
// with it, and print these names as they do, yet they still read the outputs. A guarded file also has the
// next serial already, so that their saved plans are stale.
var (
	guardAddr   = addrs.Resource{Type: "terraform_data", Name: "corbel_run_has_not_ended"}.Instance(addrs.NoKey).Current()
	guardObject = &state.Object{
		Provider:   addrs.ProviderConfig{Source: addrs.BuiltIn, Alias: "run_plan_with_corbel_to_recover_its_results"},
		Attributes: []byte(`{"id":"corbel","input":null,"output":null,"triggers_replace":null}`),
	}
)

// withGuard returns the state as its file spells it.
func withGuard(s *state.State) *state.State {
	if !s.Guarded {
		return s
	}
	s = s.Clone()
	s.Objects[guardAddr] = guardObject
	s.Serial++
	return s
}

// liftGuard undoes withGuard.
func liftGuard(s *state.State) {
	if s.Guarded = s.Objects[guardAddr] != nil && s.Serial > 0; s.Guarded {
		delete(s.Objects, guardAddr)
		s.Serial--
	}
}
