package tfformat

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// AppendValue appends a value as plain JSON, secrets included. Unknown members
// of objects and maps are left out, and other unknowns become null.
func AppendValue(out []byte, v cty.Value) []byte {
	v, _ = v.Unmark()
	switch t := v.Type(); {
	case !v.IsKnown() || v.IsNull():
		return append(out, "null"...)
	case t == cty.String:
		return appendString(out, v.AsString())
	case t == cty.Bool:
		return strconv.AppendBool(out, v.True())
	case t == cty.Number:
		return appendNumber(out, v)
	default:
		return appendParts(out, v, AppendValue, func(member cty.Value) bool { return member.IsKnown() })
	}
}

func appendString(out []byte, text string) []byte {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		quoted, _ := json.Marshal(text) // Strings always encode.
		return append(out, quoted...)
	}
	return append(append(append(out, '"'), text...), '"')
}

func appendNumber(out []byte, v cty.Value) []byte {
	number := v.AsBigFloat()
	if whole, accuracy := number.Int64(); accuracy == 0 {
		return strconv.AppendInt(out, whole, 10)
	}
	if number.IsInf() {
		return append(out, "null"...)
	}
	return number.Append(out, 'f', -1)
}

func keyed(t cty.Type) bool { return t.IsObjectType() || t.IsMapType() }

// appendParts appends every element of a sequence, or the members of an object or map that keep accepts.
func appendParts(out []byte, v cty.Value, appendPart func([]byte, cty.Value) []byte, keep func(cty.Value) bool) []byte {
	isKeyed, brackets := keyed(v.Type()), "[]"
	if isKeyed {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	start := len(out)
	add := func(name string, part cty.Value) {
		if isKeyed && !keep(part) {
			return
		}
		if len(out) > start {
			out = append(out, ',')
		}
		if isKeyed {
			out = append(appendString(out, name), ':')
		}
		out = appendPart(out, part)
	}
	switch {
	case !v.IsKnown():
	case v.Type().IsObjectType():
		for _, name := range attributeNames(v.Type()) {
			add(name, v.GetAttr(name))
		}
	case isKeyed:
		for key, part := range v.Elements() {
			add(key.AsString(), part)
		}
	default:
		for _, part := range v.Elements() {
			add("", part)
		}
	}
	return append(out, brackets[1])
}

func attributeNames(t cty.Type) []string {
	names := make([]string, 0, len(t.AttributeTypes()))
	for name := range t.AttributeTypes() {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

func leaf(v cty.Value) bool {
	return v.IsNull() || v.Type().IsPrimitiveType() || v.Type() == cty.DynamicPseudoType
}

// appendUnknown mirrors a value with true where it is unknown.
func appendUnknown(out []byte, v cty.Value) []byte {
	if v, _ = v.Unmark(); !v.IsKnown() || leaf(v) {
		return strconv.AppendBool(out, !v.IsKnown())
	}
	return appendParts(out, v, appendUnknown, func(member cty.Value) bool { return !member.IsKnown() || !leaf(member) })
}

// appendSensitive mirrors a value with true where it is marked.
func appendSensitive(out []byte, v cty.Value) []byte {
	if v.IsMarked() || leaf(v) {
		return strconv.AppendBool(out, v.IsMarked())
	}
	return appendParts(out, v, appendSensitive, func(member cty.Value) bool { return member.IsMarked() || !leaf(member) })
}

// optionalValue is nil for cty.NilVal, null and unknown.
func optionalValue(v cty.Value) json.RawMessage {
	if v.IsNull() || !v.IsKnown() {
		return nil
	}
	return AppendValue(nil, v)
}

func appendPath(out []byte, path cty.Path) []byte {
	steps := make([]cty.Value, len(path))
	for i, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			steps[i] = cty.StringVal(step.Name)
		case cty.IndexStep:
			steps[i] = step.Key
		}
	}
	return AppendValue(out, cty.TupleVal(steps))
}
