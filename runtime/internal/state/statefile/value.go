package statefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/go-faster/jx"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// echoKey is a list of paths on an instance, and a flag on an output.
const echoKey = "corbel_echo"

// Output writes the value and the type of an output.
func (e *Encoder) Output(o *state.Output) {
	e.JSON.ObjStart()
	e.typedValue(o.Value, outputDepth)
	e.flag("sensitive", o.Sensitive)
	e.flag(echoKey, o.Echo)
	e.extra(o.Extra, outputDepth)
	e.JSON.ObjEnd()
}

func (e *Encoder) typedValue(v cty.Value, depth int) {
	value, err := ctyjson.Marshal(v, v.Type())
	e.fail(err)
	kind, err := ctyjson.MarshalType(v.Type())
	e.fail(err)
	e.raw("value", value, depth)
	e.raw("type", kind, depth)
}

// Output reads an output.
func (d *Decoder) Output() *state.Output {
	o := &state.Output{}
	var value, kind json.RawMessage
	for key := range d.Members() {
		switch string(key) {
		case "value":
			value = d.raw()
		case "type":
			kind = d.raw()
		case "sensitive":
			o.Sensitive = d.flag()
		case echoKey:
			o.Echo = d.flag()
		default:
			d.keep(&o.Extra, key)
		}
	}
	var err error
	o.Value, err = decodeValue(value, kind)
	d.fail(err)
	return o
}

func decodeValue(value, kind json.RawMessage) (v cty.Value, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the type is not one that a value can have")
		}
	}()
	if value == nil || kind == nil {
		return cty.NilVal, errors.New(`"value" or "type" is missing`)
	}
	valueType, err := ctyjson.UnmarshalType(kind)
	if err != nil {
		return cty.NilVal, fmt.Errorf("type: %w", err)
	}
	var parsed any
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	if decoder.Decode(&parsed) == nil && !modestNumbers(parsed, valueType) {
		return cty.NilVal, errors.New("the value is not of its type, or has a number with an exponent of more than four digits")
	}
	// cty's own message may quote a secret.
	if v, err = ctyjson.Unmarshal(value, valueType); err != nil {
		return cty.NilVal, fmt.Errorf("the value is not of its type, %s", valueType.FriendlyName())
	}
	return v, nil
}

var modestNumber = regexp.MustCompile(`^-?\d+(\.\d+)?([eE][-+]?\d{1,4})?$`)

// modestNumbers looks for a number that JSON cannot hold, or whose digits cty would
// spend minutes on spelling out. cty takes a string for a number, so the type matters.
func modestNumbers(value any, t cty.Type) bool {
	switch value := value.(type) {
	case json.Number:
		return modestNumber.MatchString(string(value))
	case string:
		return t != cty.Number && t != cty.DynamicPseudoType || modestNumber.MatchString(value)
	case []any:
		for i, element := range value {
			if !modestNumbers(element, partType(t, i, "")) {
				return false
			}
		}
	case map[string]any:
		for name, member := range value {
			if !modestNumbers(member, partType(t, 0, name)) {
				return false
			}
		}
	}
	return true
}

func partType(t cty.Type, index int, name string) cty.Type {
	switch {
	case t.IsCollectionType():
		return t.ElementType()
	case t.IsTupleType() && index < t.Length():
		return t.TupleElementType(index)
	case t.IsObjectType() && t.HasAttribute(name):
		return t.AttributeType(name)
	}
	return cty.DynamicPseudoType
}

// path stops at a key that cannot be stored, which makes more sensitive and never less.
func (e *Encoder) path(path cty.Path) {
	e.JSON.ArrStart()
	defer e.JSON.ArrEnd()
	for _, step := range path {
		index, isIndex := step.(cty.IndexStep)
		if isIndex && (index.Key.ContainsMarked() || !index.Key.IsWhollyKnown()) {
			return
		}
		e.JSON.ObjStart()
		if isIndex {
			e.Text("type", "index")
			e.JSON.FieldStart("value")
			e.JSON.ObjStart()
			e.typedValue(index.Key, keyDepth)
			e.JSON.ObjEnd()
		} else {
			e.Text("type", "get_attr")
			e.JSON.FieldStart("value")
			e.str(step.(cty.GetAttrStep).Name)
		}
		e.JSON.ObjEnd()
	}
}

func (d *Decoder) paths() (paths []cty.Path) {
	for range d.Elements() {
		var path cty.Path
		for range d.Elements() {
			path = append(path, d.step())
		}
		paths = append(paths, path)
	}
	return paths
}

// step goes by the form of the value, which the type only repeats.
func (d *Decoder) step() (step cty.PathStep) {
	for key := range d.Members() {
		switch {
		case string(key) != "value":
			d.fail(d.json.Skip())
		case d.json.Next() == jx.String:
			step = cty.GetAttrStep{Name: d.word()}
		default:
			step = cty.IndexStep{Key: d.Output().Value}
		}
	}
	if step == nil {
		d.Failf("a step has no value")
	}
	return step
}
