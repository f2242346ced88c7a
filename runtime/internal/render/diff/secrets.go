package diff

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider/objchange"
)

// minContained is the length from which a secret is taken to be in a longer string by more than chance.
const minContained = 12

// secrets are the marked strings on both sides of a change. The engine marks their
// echoes in what the provider computes, but not in arguments, and not on the other side.
type secrets struct{ texts objchange.Texts }

func secretsOf(change pair) (s secrets) {
	for _, side := range []cty.Value{change.before, change.after} {
		for secret := range objchange.Secrets(side) {
			s.texts.Add(secret)
		}
	}
	return s
}

func (s secrets) copiedInto(v cty.Value) bool {
	if !solid(v) || v.Type() != cty.String {
		return false
	}
	text := v.AsString()
	return slices.ContainsFunc(s.texts.In(text), func(secret string) bool { return secret == text || len(secret) >= minContained })
}
