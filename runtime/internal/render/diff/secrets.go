package diff

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// A string is taken for a secret's copy if it equals one of minEqual bytes, or contains one
// of minContained. Shorter ones occur by chance, and hiding those would give them away.
const (
	minEqual     = 4
	minContained = 12
)

// secrets are the marked strings of one resource. Providers copy some to other attributes, without the mark.
type secrets struct {
	whole map[string]bool
	// striker removes the long ones from a text. It is nil if there are none.
	striker *strings.Replacer
}

func secretsOf(change pair) secrets {
	s := secrets{whole: map[string]bool{}}
	s.collect(change.before, false)
	s.collect(change.after, false)
	var long []string
	for secret := range s.whole {
		if len(secret) >= minContained {
			long = append(long, secret, "")
		}
	}
	if long != nil {
		s.striker = strings.NewReplacer(long...)
	}
	return s
}

func (s secrets) collect(v cty.Value, marked bool) {
	if !solid(v) {
		return
	}
	if v.IsMarked() {
		v, _ = v.Unmark()
		marked = true
	}
	switch t := v.Type(); {
	case t.IsObjectType():
		for name := range t.AttributeTypes() {
			s.collect(v.GetAttr(name), marked)
		}
	case !t.IsPrimitiveType() && (marked || !t.IsSetType()):
		for _, element := range v.Elements() {
			s.collect(element, marked)
		}
	case marked && t == cty.String && len(v.AsString()) >= minEqual:
		s.whole[v.AsString()] = true
	}
}

func (s secrets) copiedInto(v cty.Value) bool {
	if len(s.whole) == 0 || !solid(v) || v.Type() != cty.String {
		return false
	}
	text := v.AsString()
	return s.whole[text] || (s.striker != nil && s.striker.Replace(text) != text)
}
