package objchange

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// Echoes finds where a provider has repeated a secret in an object, without a mark.
type Echoes struct {
	Type  string
	Block *schema.Block
	// Related holds values whose secrets count as the object's own.
	Related []cty.Value
	// Configured, which may be unset, is the object as the program writes it, without marks.
	Configured cty.Value
	// Others, which may be nil, lists the other secrets that a text repeats.
	Others func(text string) []string
}

// Mark marks the computed parts of an object that repeat a secret. One that an argument
// holds without a mark does not count, since the program has chosen to show it.
func (e Echoes) Mark(object cty.Value) cty.Value {
	if !present(object) || object.IsMarked() {
		return object
	}
	s := echoSearch{others: e.Others}
	for name := range object.Type().AttributeTypes() {
		if from, ok := marks.CopyIn(e.Type, name); ok && object.Type().HasAttribute(from.Argument) {
			s.copied(object.GetAttr(name), object.GetAttr(from.Argument), cty.GetAttrPath(name))
		}
	}
	for _, value := range append([]cty.Value{object}, e.Related...) {
		for secret := range Secrets(value) {
			s.own.Add(secret)
		}
	}
	if s.own.secrets != nil || s.others != nil {
		s.shown = map[string]bool{}
		s.search(object, e.Block, false, nil, false)
	}
	for _, match := range s.matches {
		// An attribute that the provider could have computed is an argument like any other where the program sets it.
		if e.configures(object, match.path) {
			for _, secret := range match.secrets {
				s.shown[secret] = true
			}
		}
	}
	for _, match := range s.matches {
		if slices.ContainsFunc(match.secrets, func(secret string) bool { return !s.shown[secret] }) {
			s.paths = append(s.paths, match.path)
		}
	}
	return MarkAs(marks.Echo, object, s.paths)
}

func (e Echoes) configures(object cty.Value, path cty.Path) bool {
	if e.Configured.Type() == cty.NilType {
		return false
	}
	written, ok := At(e.Configured, path)
	found, _ := At(object, path)
	return ok && written.RawEquals(found)
}

type echoSearch struct {
	own    Texts
	others func(string) []string

	paths   []cty.Path
	matches []match
	shown   map[string]bool
}

type match struct {
	path    cty.Path
	secrets []string
}

// copied follows the marks of an argument into its copy, whatever their values.
func (s *echoSearch) copied(v, source cty.Value, path cty.Path) {
	switch {
	case !present(v) || v.IsMarked() || !present(source) || !source.ContainsMarked():
	case source.IsMarked() || v.Type().IsSetType() || !v.CanIterateElements():
		s.paths = append(s.paths, path)
	default:
		for key, element := range v.Elements() {
			if part, ok := atKey(source, key); ok {
				s.copied(element, part, into(path, v, key))
			}
		}
	}
}

// atKey is child for a key that may not fit the container's kind.
func atKey(v, key cty.Value) (cty.Value, bool) {
	if keyed := v.Type().IsObjectType() || v.Type().IsMapType(); keyed != (key.Type() == cty.String) {
		return cty.NilVal, false
	}
	return child(v, key)
}

// search looks at each string. b is the schema of the nearest objects, or nil. Within a set, the path stays the set's.
func (s *echoSearch) search(v cty.Value, b *schema.Block, computed bool, path cty.Path, inSet bool) {
	switch t := v.Type(); {
	case !present(v) || v.IsMarked():
	case t == cty.String:
		s.text(v.AsString(), computed, path)
	case v.CanIterateElements():
		inSet = inSet || t.IsSetType()
		for key, element := range v.Elements() {
			inner, byProvider, at := b, computed, path
			if !inSet {
				at = into(path, v, key)
			}
			if t.IsObjectType() && b != nil {
				inner, byProvider = memberSchema(b, key.AsString(), computed)
			}
			s.search(element, inner, byProvider, at, inSet)
		}
	}
}

func memberSchema(b *schema.Block, name string, computed bool) (*schema.Block, bool) {
	nested := b.Blocks[name]
	if attribute := b.Attributes[name]; attribute != nil {
		nested, computed = attribute.Nested, computed || attribute.Computed
	}
	if nested == nil {
		return nil, computed
	}
	return nested.Block, computed
}

func (s *echoSearch) text(text string, computed bool, path cty.Path) {
	secrets := s.own.In(text)
	if s.others != nil {
		secrets = append(secrets, s.others(text)...)
	}
	if computed && secrets != nil {
		s.matches = append(s.matches, match{path, secrets})
		return
	}
	for _, secret := range secrets {
		s.shown[secret] = true
	}
}
