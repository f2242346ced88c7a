package funcs

import (
	"encoding/json"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"go.yaml.in/yaml/v3"
)

// decoder keeps the documents that f reads, and the numbers in them, within the limits.
func decoder(f function.Function, measure func(text string) error) function.Function {
	measured := guarded(f, func(args []cty.Value) error { return measure(args[0].AsString()) })
	return around(f, func(args []cty.Value) (cty.Value, error) {
		document, err := measured.Call(args)
		if err != nil {
			return cty.NilVal, err
		}
		return document, CheckNumbers(document)
	})
}

var errTooDeep = refuse("Flatten it, or pass it on as text.", "the document is nested more than %d levels deep", maxNesting)

// measureJSON leaves mistakes of syntax to the decoder.
func measureJSON(text string) error {
	tokens := json.NewDecoder(strings.NewReader(text))
	tokens.UseNumber()
	for depth := 0; depth <= maxNesting; {
		token, err := tokens.Token()
		switch {
		case err != nil:
			return nil //nolint:nilerr // The decoder reports it.
		case token == json.Delim('{') || token == json.Delim('['):
			depth++
		case token == json.Delim('}') || token == json.Delim(']'):
			depth--
		}
		if digits, ok := token.(json.Number); ok {
			if err := CheckDigits(string(digits)); err != nil {
				return err
			}
		}
	}
	return errTooDeep
}

// extent is the size of a YAML node with its aliases written out.
type extent struct{ values, bytes, depth int }

// measureYAML leaves mistakes of syntax to the decoder.
func measureYAML(text string) error {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil && strings.Contains(err.Error(), "exceeded max depth") {
		return errTooDeep
	}
	// No document has more values of its own than bytes.
	most := extent{values: len(text) + 1 + maxAliased, bytes: len(text) + MaxText}
	anchored := map[*yaml.Node]extent{}
	var measure func(*yaml.Node) extent
	measure = func(node *yaml.Node) extent {
		if node.Alias != nil {
			return anchored[node.Alias]
		}
		total := extent{1, len(node.Value), 0}
		for _, child := range node.Content {
			inner := measure(child)
			total = extent{min(total.values+inner.values, most.values+1), min(total.bytes+inner.bytes, most.bytes+1), max(total.depth, inner.depth+1)}
		}
		if node.Anchor != "" {
			anchored[node] = total
		}
		return total
	}
	switch total := measure(&root); {
	case total.depth > maxNesting+1: // The document is a node too.
		return errTooDeep
	case total.values > most.values || total.bytes > most.bytes:
		return refuse("Use fewer aliases within what is itself aliased.",
			"the document's aliases add more than %d values or %d MiB", maxAliased, MaxText>>20)
	default:
		return nil
	}
}

func vetByteOrderMark(text string) error {
	if strings.HasPrefix(text, "\ufeff") {
		return refuse(`Save the file as UTF-8 without one, or drop it with infra.TrimPrefix(text, "\ufeff").`, "the text starts with a byte order mark")
	}
	return nil
}

// vetCSV looks at the header, where other ways to save a table show.
func vetCSV(text string) error {
	if err := vetByteOrderMark(text); err != nil {
		return err
	}
	header, _, _ := strings.Cut(strings.TrimLeft(text, "\r\n"), "\n")
	var unquoted strings.Builder
	for i, piece := range strings.Split(strings.TrimSuffix(header, "\r"), `"`) {
		if i%2 == 0 {
			unquoted.WriteString(piece)
		}
	}
	count := func(separator string) int { return strings.Count(unquoted.String(), separator) }
	if count("\r") > 0 {
		return refuse("Save the file with LF or CRLF line ends.", "the lines end in lone carriage returns")
	}
	for _, separator := range [][2]string{{";", "semicolons"}, {"\t", "tabs"}} {
		if count(separator[0]) > count(",") {
			return refuse("Save the file with commas. If that is part of a column's name, put the name in double quotes.",
				"the columns are separated by %s", separator[1])
		}
	}
	return nil
}
