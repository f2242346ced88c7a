package diff

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

// JSON past these bounds is shown as the text that it is.
const (
	maxJSONDepth  = 32
	maxJSONNumber = 1e300
)

func (p printer) jsonencode(depth int, change, documents pair) {
	p.nulls = true
	p.w.Print("jsonencode(", p.forces(len(change.forced) > 0))
	symbol := documents.symbol()
	if symbol == Same {
		p.whole = true
		if change.symbol() != Same {
			note := " # whitespace changes"
			if !slices.Equal(scalarsOf(change.before), scalarsOf(change.after)) {
				note = " # the order of keys changes"
			}
			p.w.Print(p.w.Paint(style.Yellow, note))
		}
	}
	p.w.Line()
	if symbol != Update {
		symbol = Same
	}
	p.start(depth+1, symbol)
	p.value(depth+1, documents, nil, "")
	p.start(depth, Same)
	p.w.Print(")")
}

// documents decodes both sides, if each is absent or a JSON object or array.
func (p printer) documents(change pair) (pair, bool) {
	if p.verbatim {
		return pair{}, false
	}
	before, ok := documentOf(change.before)
	if !ok {
		return pair{}, false
	}
	after, ok := documentOf(change.after)
	documents := pair{before: before, after: after}
	return documents, ok && !hidesRespelling(change, documents)
}

// hidesRespelling reports whether decoding would hide that a part is spelled anew, as when 1.10 becomes 1.1.
// Escapes in strings vary between encoders, so they count only if nothing else changes.
func hidesRespelling(change, documents pair) bool {
	if !present(change.before) || !present(change.after) || change.before.AsString() == change.after.AsString() {
		return false
	}
	before, after := scalarsOf(change.before), scalarsOf(change.after)
	spellings := map[float64][]string{}
	for _, scalar := range before {
		if number, err := strconv.ParseFloat(scalar, 64); err == nil && !slices.Contains(spellings[number], scalar) {
			spellings[number] = append(spellings[number], scalar)
		}
	}
	for _, scalar := range after {
		number, err := strconv.ParseFloat(scalar, 64)
		if err == nil && slices.ContainsFunc(spellings[number], func(old string) bool { return old != scalar }) {
			return true
		}
	}
	slices.Sort(before)
	slices.Sort(after)
	return documents.symbol() == Same && !slices.Equal(before, after)
}

var jsonScalar = regexp.MustCompile(`"(?:\\.|[^"\\])*"|[-\d][-+.\deE]*`)

// scalarsOf lists the keys, strings and numbers of a JSON text as they are spelled.
func scalarsOf(v cty.Value) []string { return jsonScalar.FindAllString(v.AsString(), -1) }

func documentOf(v cty.Value) (cty.Value, bool) {
	if !present(v) {
		return v, true
	}
	text := strings.TrimSpace(v.AsString())
	if len(text) <= len("{}") || (text[0] != '{' && text[0] != '[') || !json.Valid([]byte(text)) {
		return cty.NilVal, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decodeJSON(decoder, 0)
}

// decodeJSON refuses an object with a repeated key, since showing only one of them could hide a change.
func decodeJSON(decoder *json.Decoder, depth int) (cty.Value, bool) {
	token, err := decoder.Token()
	if err != nil || depth > maxJSONDepth {
		return cty.NilVal, false
	}
	switch token := token.(type) {
	case string:
		return cty.StringVal(token), true
	case bool:
		return cty.BoolVal(token), true
	case json.Number:
		rough, err := token.Float64()
		if err != nil || max(rough, -rough) > maxJSONNumber || (rough == 0 && len(token) > len("-0.0")) {
			return cty.NilVal, false
		}
		number, err := cty.ParseNumberVal(token.String())
		return number, err == nil
	case json.Delim:
		return decodeContainer(decoder, token == '{', depth)
	default:
		return cty.NullVal(cty.DynamicPseudoType), true
	}
}

func decodeContainer(decoder *json.Decoder, keyed bool, depth int) (cty.Value, bool) {
	var items []cty.Value
	for decoder.More() {
		item, ok := decodeJSON(decoder, depth+1)
		if !ok {
			return cty.NilVal, false
		}
		items = append(items, item)
	}
	if _, err := decoder.Token(); err != nil {
		return cty.NilVal, false
	}
	if !keyed {
		return cty.TupleVal(items), true
	}
	members := make(map[string]cty.Value, len(items)/2)
	for i := 0; i < len(items); i += 2 {
		members[items[i].AsString()] = items[i+1]
	}
	return cty.ObjectVal(members), len(members) == len(items)/2
}
