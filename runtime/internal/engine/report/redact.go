package report

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
)

// Hidden stands in for a secret in a message.
const Hidden = "(sensitive value)"

// shortSecret is the length below which a secret is struck out only as a whole word,
// since it would otherwise garble every message.
const shortSecret = 6

var word = regexp.MustCompile(`[^\s"'(),:;=\[\]{}<>]*[^\s"'(),:;=\[\]{}<>.]`)

// redact strikes the sensitive parts of values out of the problems, in place.
func redact(problems diag.List, values []cty.Value) diag.List {
	if len(problems) == 0 || len(values) == 0 {
		return problems
	}
	strike := strikerOf(values)
	for i := range problems {
		problem := &problems[i]
		problem.Summary, problem.Detail = strike(problem.Summary), strike(problem.Detail)
		if name, key, indexed := strings.Cut(problem.Attribute, "["); indexed && strings.Contains(key, `"`) {
			problem.Attribute = name + "[" + strike(key)
		}
	}
	return problems
}

func strikerOf(values []cty.Value) func(string) string {
	secrets := spellings{}
	for _, value := range values {
		secrets.collect(value, false)
	}
	return secrets.striker()
}

// Strike returns text without the sensitive parts of a value.
func Strike(text string, value cty.Value) string { return strikerOf([]cty.Value{value})(text) }

// Striker returns a function that strikes out of a text the secrets that the run has met so far.
func (r *Reporter) Striker() func(string) string {
	r.problemsMu.Lock()
	defer r.problemsMu.Unlock()
	return strikerOf(r.secrets)
}

// Reveals reports whether text holds a sensitive part of a value, however short.
func Reveals(text string, value cty.Value) bool {
	secrets := spellings{}
	secrets.collect(value, false)
	for secret := range secrets {
		if secret != "" && strings.Contains(text, secret) {
			return true
		}
	}
	return false
}

// spellings holds each secret in the forms that messages quote it in.
type spellings map[string]bool

func (s spellings) collect(value cty.Value, secret bool) {
	value, marks := value.Unmark()
	secret = secret || len(marks) > 0
	switch {
	case !value.IsKnown() || value.IsNull():
	case value.CanIterateElements():
		for _, element := range value.Elements() {
			s.collect(element, secret)
		}
	case secret && value.Type() == cty.String:
		s.add(value.AsString())
	case secret && value.Type() == cty.Number:
		s.add(value.AsBigFloat().Text('f', -1))
	}
}

func (s spellings) add(text string) {
	quoted := strconv.Quote(text)
	encoded, _ := json.Marshal(text) // A string always encodes.
	for _, form := range []string{text, quoted[1 : len(quoted)-1], string(encoded[1 : len(encoded)-1]), url.QueryEscape(text)} {
		s[form] = true
	}
	// Messages trim or indent what has several lines.
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= shortSecret {
			s[line] = true
		}
	}
}

func (s spellings) striker() func(string) string {
	var pairs []string
	for _, secret := range slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		switch {
		case len(secret) >= shortSecret:
			pairs = append(pairs, secret, Hidden)
		case secret != "":
			pairs = append(pairs, `"`+secret+`"`, Hidden, "'"+secret+"'", Hidden)
		}
	}
	replacer := strings.NewReplacer(pairs...)
	return func(text string) string {
		return word.ReplaceAllStringFunc(replacer.Replace(text), func(found string) string {
			if s[found] {
				return Hidden
			}
			return found
		})
	}
}
