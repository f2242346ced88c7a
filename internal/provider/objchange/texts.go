package objchange

import (
	"encoding/base64"
	"encoding/json"
	"iter"
	"net/url"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// A string is taken to repeat a secret if it equals one of minEqual bytes, or contains one
// of minContained. Shorter ones occur by chance, and hiding those would give them away.
const (
	minEqual     = 4
	minContained = 6
)

// Texts finds any number of secrets in a string, in one pass. The zero value has none.
type Texts struct {
	// secrets is by each spelling that a provider may give one, and lengths by how those start.
	secrets map[string]string
	lengths map[string][]int
}

// Add adds a secret.
func (t *Texts) Add(secret string) {
	if len(secret) < minEqual || t.secrets[secret] == secret {
		return
	}
	if t.secrets == nil {
		t.secrets, t.lengths = map[string]string{}, map[string][]int{}
	}
	quoted, _ := json.Marshal(secret) // A string always encodes.
	for _, spelling := range []string{secret, string(quoted[1 : len(quoted)-1]), url.QueryEscape(secret), base64.StdEncoding.EncodeToString([]byte(secret))} {
		if t.secrets[spelling] = secret; len(spelling) >= minContained && !slices.Contains(t.lengths[spelling[:minContained]], len(spelling)) {
			t.lengths[spelling[:minContained]] = append(t.lengths[spelling[:minContained]], len(spelling))
		}
	}
}

// In lists the secrets that text repeats.
func (t *Texts) In(text string) (found []string) {
	if secret, ok := t.secrets[text]; ok {
		found = append(found, secret)
	}
	for rest := text; len(rest) >= minContained && t.lengths != nil; rest = rest[1:] {
		for _, length := range t.lengths[rest[:minContained]] {
			if secret, ok := t.secrets[rest[:min(length, len(rest))]]; ok {
				found = append(found, secret)
			}
		}
	}
	return found
}

// Secrets yields the marked strings of v, which may be cty.NilVal.
func Secrets(v cty.Value) iter.Seq[string] {
	return func(yield func(string) bool) { secretWalk{true, yield}.each(v, false) }
}

// SureSecrets leaves out sets of objects. Those are marked as a whole for one member's sake, and hold much that is public.
func SureSecrets(v cty.Value) iter.Seq[string] {
	return func(yield func(string) bool) { secretWalk{false, yield}.each(v, false) }
}

type secretWalk struct {
	entersObjectSets bool
	yield            func(string) bool
}

func (w secretWalk) each(v cty.Value, secret bool) (more bool) {
	if !present(v) {
		return true
	}
	if v.IsMarked() {
		v, _ = v.Unmark()
		secret = true
	}
	switch t := v.Type(); {
	case t == cty.String:
		return !secret || w.yield(v.AsString())
	case t.IsObjectType():
		for name := range t.AttributeTypes() {
			if !w.each(v.GetAttr(name), secret) {
				return false
			}
		}
	case t.IsSetType() && (!secret || t.ElementType().IsObjectType() && !w.entersObjectSets):
	case v.CanIterateElements():
		for _, element := range v.Elements() {
			if !w.each(element, secret) {
				return false
			}
		}
	}
	return true
}
