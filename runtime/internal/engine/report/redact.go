package report

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
)

// Hidden stands in for a secret in a message.
const Hidden = "(sensitive value)"

// shortSecret is the length below which a secret is struck out only as a whole word,
// since it would otherwise garble every message.
const shortSecret = 6

var word = regexp.MustCompile(`[^\s"'(),:;=\[\]{}<>]*[^\s"'(),:;=\[\]{}<>.]`)

// prose matches the short secrets that messages have as words of their own. Striking one
// out there would garble the message and give the secret away, so it must stand as a value.
var prose = regexp.MustCompile(`(?i)^(..?|all|and|any|are|but|can|for|has|key|may|new|not|one|set|the|use|was|` +
	`been|does|file|from|have|list|must|name|null|only|test|that|this|true|type|user|when|will|with|error|false|found|valid|value)$`)

// beforeValue ends the text that leads up to a value.
var beforeValue = regexp.MustCompile(`([:=]|\b(got|given|value|is))\s*$|[(\[{<]$`)

// redact strikes the secrets out of the problems, in place.
func (r *Reporter) redact(problems diag.List) diag.List {
	if len(problems) == 0 {
		return problems
	}
	strike := r.striker()
	for i := range problems {
		problem := &problems[i]
		problem.Summary, problem.Detail = strike(problem.Summary), strike(problem.Detail)
		if name, key, indexed := strings.Cut(problem.Attribute, "["); indexed && strings.Contains(key, `"`) {
			problem.Attribute = name + "[" + strike(key)
		}
	}
	return problems
}

// Strike returns text without the sensitive parts of a value.
func Strike(text string, value cty.Value) string {
	secrets := spellings{}
	secrets.collect(value, false)
	return secrets.striker()(text)
}

// Strike returns text without the secrets that the run has met so far.
func (r *Reporter) Strike(text string) string {
	r.problemsMu.Lock()
	defer r.problemsMu.Unlock()
	return r.striker()(text)
}

// striker spells the secrets only when some text needs it, as in most runs none does.
func (r *Reporter) striker() func(string) string {
	known := len(r.spelled)
	for _, value := range r.secrets {
		r.spelled.collect(value, false)
	}
	if r.secrets = nil; r.strike == nil || len(r.spelled) > known {
		r.strike = r.spelled.striker()
	}
	return r.strike
}

// Reveals reports whether text holds a sensitive part of a value, however short.
func Reveals(text string, value cty.Value) bool {
	if !marks.Within(value) {
		return false
	}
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
	secret = secret || value.IsMarked()
	value, _ = value.Unmark()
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
	s[url.QueryEscape(text)] = true
	if len(text) >= shortSecret {
		s[base64.StdEncoding.EncodeToString([]byte(text))] = true
	}
	// A line of a log is JSON, and may hold a message that quotes.
	for _, once := range escapings(text) {
		for _, twice := range escapings(once) {
			s[twice] = true
		}
	}
	// Messages trim or indent what has several lines.
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= shortSecret {
			s[line] = true
		}
	}
}

// escapings lists text as it is, and as Go and JSON put it between quotes.
func escapings(text string) []string {
	quoted := strconv.Quote(text)
	encoded, _ := json.Marshal(text) // A string always encodes.
	return slices.Compact([]string{text, quoted[1 : len(quoted)-1], string(encoded[1 : len(encoded)-1])})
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
		text = replacer.Replace(text)
		var struck strings.Builder
		done := 0
		for _, at := range word.FindAllStringIndex(text, -1) {
			if found := text[at[0]:at[1]]; s[found] && (!prose.MatchString(found) || standsAsValue(text[:at[0]], text[at[1]:])) {
				struck.WriteString(text[done:at[0]] + Hidden)
				done = at[1]
			}
		}
		return struck.String() + text[done:]
	}
}

// standsAsValue reports whether a word is a line of its own, or is introduced as a value and followed by no other word.
func standsAsValue(before, after string) bool {
	const context = 16
	last := !strings.HasPrefix(after, " ")
	return last && (before == "" || strings.HasSuffix(before, "\n") || beforeValue.MatchString(before[max(0, len(before)-context):]))
}
