package diff

import (
	"encoding/json"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

const (
	contextLines = 3
	// JSON past these bounds is shown as the text that it is.
	maxJSONDepth  = 32
	maxJSONNumber = 1e300
)

// isText reports whether each side is a string or absent, and one of them has several lines or holds JSON.
func (p printer) isText(change pair) bool {
	long := false
	for _, side := range []cty.Value{change.before, change.after} {
		if !present(side) {
			continue
		}
		if !solid(side) || side.Type() != cty.String {
			return false
		}
		long = long || severalLines(side.AsString())
	}
	if !long {
		_, long = p.documents(change)
	}
	return long
}

func severalLines(text string) bool { return strings.Contains(strings.TrimSuffix(text, "\n"), "\n") }

func (p printer) text(depth int, change pair) (note string) {
	if documents, ok := p.documents(change); ok {
		p.jsonencode(depth, change, documents)
		return ""
	}
	p.w.Line("<<-EOT", p.forces(len(change.forced) > 0))
	p.lines(depth+1, linesOf(change.before), linesOf(change.after), p.whole || change.symbol() == Same)
	p.start(depth, Same)
	p.w.Print("EOT")
	if present(change.before) && present(change.after) {
		switch had, has := endsLine(change.before), endsLine(change.after); {
		case has && !had:
			return p.w.Paint(style.Yellow, " # final newline added")
		case had && !has:
			return p.w.Paint(style.Yellow, " # final newline removed")
		}
	}
	return ""
}

func endsLine(v cty.Value) bool { return strings.HasSuffix(v.AsString(), "\n") }

func linesOf(v cty.Value) []string {
	if !present(v) || v.AsString() == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(v.AsString(), "\n"), "\n")
}

func (p printer) lines(depth int, before, after []string, whole bool) {
	var lines []string
	var symbols []Symbol
	add := func(symbol Symbol, some []string) {
		for _, line := range some {
			lines, symbols = append(lines, line), append(symbols, symbol)
		}
	}
	i, j := 0, 0
	for _, m := range common(before, after) {
		add(Delete, before[i:m.before])
		add(Create, after[j:m.after])
		add(Same, after[m.after:m.after+1])
		i, j = m.before+1, m.after+1
	}
	add(Delete, before[i:])
	add(Create, after[j:])

	skipped := 0
	for i, line := range lines {
		if !whole && !nearChange(symbols, i, contextLines) {
			skipped++
			continue
		}
		p.hidden(depth, skipped, "line")
		skipped = 0
		p.start(depth, symbols[i])
		p.w.Line(style.Escape(line))
	}
	p.hidden(depth, skipped, "line")
}

func (p printer) jsonencode(depth int, change, documents pair) {
	p.nulls = true
	p.w.Print("jsonencode(", p.forces(len(change.forced) > 0))
	symbol := documents.symbol()
	if symbol == Same {
		p.whole = true
		if change.symbol() != Same {
			p.w.Print(p.w.Paint(style.Yellow, " # whitespace changes"))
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
	return pair{before: before, after: after}, ok
}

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
