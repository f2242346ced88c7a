package govalue

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// MaxDepth stops the walk of a Go value that holds itself.
const MaxDepth = 200

// Dynamic returns the expression for any Go value, with Values anywhere in it. It follows encoding/json.
func Dynamic(v any) expr.Expr { return encoder{}.encode(v) }

type encoder struct {
	// printing makes text of the values that tell fmt how to print them, as a template's user expects.
	printing bool
}

func (enc encoder) encode(v any) expr.Expr {
	e, err := enc.value(reflect.ValueOf(v), 0)
	if err != nil {
		return Invalid(err.Error(), "Use Values, and what encoding/json can encode.")
	}
	return e
}

func (enc encoder) value(v reflect.Value, depth int) (expr.Expr, error) {
	if depth > MaxDepth {
		return nil, fmt.Errorf("the value holds itself, or is nested more than %d deep", MaxDepth)
	}
	switch v.Kind() {
	case reflect.Invalid:
		return expr.Null, nil
	case reflect.Pointer, reflect.Interface, reflect.Map, reflect.Slice:
		if v.IsNil() {
			return expr.Null, nil
		}
	default:
	}
	if v.Kind() == reflect.Interface {
		return enc.value(v.Elem(), depth)
	}
	if v.CanAddr() && v.Kind() != reflect.Pointer && !isEncodedByItself(v.Interface()) && isEncodedByItself(v.Addr().Interface()) {
		v = v.Addr()
	}
	switch content := v.Interface(); {
	case IsValue(v.Type()):
		return Of(content), nil
	case enc.printing && printsItself(content):
		return Text(fmt.Sprint(content)), nil
	case isEncodedByItself(content) || isBytes(v.Type()):
		return viaJSON(content)
	}
	switch v.Kind() {
	case reflect.Pointer:
		return enc.value(v.Elem(), depth+1)
	case reflect.Slice, reflect.Array:
		return enc.list(v, depth+1)
	case reflect.Map:
		return enc.keyed(v, depth+1)
	case reflect.Struct:
		return enc.object(v, depth+1)
	default:
		if literal := ScalarValue(v); literal != nil {
			return literal, nil
		}
		return nil, fmt.Errorf("a %s cannot be a value", v.Type())
	}
}

func isEncodedByItself(v any) bool {
	switch v.(type) {
	case json.Marshaler, encoding.TextMarshaler, json.Number:
		return true
	default:
		return false
	}
}

// isBytes recognizes the slices that become base64.
func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && !isEncodedByItself(reflect.New(t.Elem()).Interface())
}

func viaJSON(v any) (expr.Expr, error) {
	text, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	var decoded ctyjson.SimpleJSONValue
	if err := decoded.UnmarshalJSON(text); err != nil {
		return nil, err
	}
	return spellOut(decoded.Value), nil
}

func spellOut(v cty.Value) expr.Expr {
	switch {
	case v.IsNull():
		return expr.Null
	case v.Type().IsTupleType():
		list := &expr.Tuple{}
		for _, element := range v.Elements() {
			list.Items = append(list.Items, spellOut(element))
		}
		return list
	case v.Type().IsObjectType():
		object := &expr.Object{}
		for key, member := range v.Elements() {
			object.Items = append(object.Items, expr.Item{Key: key.AsString(), Value: spellOut(member)})
		}
		return object
	default:
		return &expr.Literal{Value: v}
	}
}

func (enc encoder) list(v reflect.Value, depth int) (expr.Expr, error) {
	items := make([]expr.Expr, v.Len())
	for i := range items {
		var err error
		if items[i], err = enc.value(v.Index(i), depth); err != nil {
			return nil, err
		}
	}
	return &expr.Tuple{Items: items}, nil
}

func (enc encoder) keyed(v reflect.Value, depth int) (expr.Expr, error) {
	items := make([]expr.Item, 0, v.Len())
	for key, member := range v.Seq2() {
		name, err := keyText(key)
		if err != nil {
			return nil, err
		}
		value, err := enc.value(member, depth)
		if err != nil {
			return nil, err
		}
		items = append(items, expr.Item{Key: name, Value: value})
	}
	return Keyed(items), nil
}

func keyText(key reflect.Value) (string, error) {
	if key.Kind() == reflect.String {
		return key.String(), nil
	}
	if marshaler, ok := reflect.TypeAssert[encoding.TextMarshaler](key); ok {
		text, err := marshaler.MarshalText()
		return string(text), err
	}
	if key.CanInt() || key.CanUint() {
		return fmt.Sprintf("%d", key.Interface()), nil
	}
	return "", errors.New("a " + key.Type().String() + " cannot be the key of a map")
}
