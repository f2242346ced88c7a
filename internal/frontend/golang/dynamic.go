package golang

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// maxDepth stops the walk of a Go value that holds itself.
const maxDepth = 200

// Dynamic returns the expression for any Go value, with Values anywhere in it. It follows encoding/json.
func Dynamic(v any) expr.Expr {
	e, err := dynamic(reflect.ValueOf(v), 0)
	if err != nil {
		return Invalid(err.Error(), "Use Values, and what encoding/json can encode.")
	}
	return e
}

func dynamic(v reflect.Value, depth int) (expr.Expr, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("the value holds itself, or is nested more than %d deep", maxDepth)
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
		return dynamic(v.Elem(), depth)
	}
	if v.CanAddr() && v.Kind() != reflect.Pointer && !isEncodedByItself(v.Interface()) && isEncodedByItself(v.Addr().Interface()) {
		v = v.Addr()
	}
	switch content := v.Interface(); {
	case isValue(v.Type()):
		return Of(content), nil
	case isEncodedByItself(content):
		return viaJSON(content)
	}
	switch v.Kind() {
	case reflect.Pointer:
		return dynamic(v.Elem(), depth+1)
	case reflect.Slice, reflect.Array:
		return dynamicList(v, depth+1)
	case reflect.Map:
		return dynamicMap(v, depth+1)
	case reflect.Struct:
		return dynamicStruct(v, depth+1)
	default:
		if literal := scalar(v); literal != nil {
			return literal, nil
		}
		return nil, fmt.Errorf("a %s cannot be a value", v.Type())
	}
}

func isEncodedByItself(v any) bool {
	switch v.(type) {
	case json.Marshaler, encoding.TextMarshaler, json.Number, []byte:
		return true
	default:
		return false
	}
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

func dynamicList(v reflect.Value, depth int) (expr.Expr, error) {
	items := make([]expr.Expr, v.Len())
	for i := range items {
		var err error
		if items[i], err = dynamic(v.Index(i), depth); err != nil {
			return nil, err
		}
	}
	return &expr.Tuple{Items: items}, nil
}

func dynamicMap(v reflect.Value, depth int) (expr.Expr, error) {
	items := make([]expr.Item, 0, v.Len())
	for key, member := range v.Seq2() {
		name, err := keyText(key)
		if err != nil {
			return nil, err
		}
		value, err := dynamic(member, depth)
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

func dynamicStruct(v reflect.Value, depth int) (expr.Expr, error) {
	object := &expr.Object{}
	// Fields are promoted only from the embedded structs that have no name of their own.
	var closed []int
	for _, member := range reflect.VisibleFields(v.Type()) {
		if len(closed) > 0 && len(member.Index) > len(closed) && slices.Equal(member.Index[:len(closed)], closed) {
			continue
		}
		tag := member.Tag.Get("json")
		name, options, _ := strings.Cut(tag, ",")
		content, err := v.FieldByIndexErr(member.Index)
		if member.Anonymous && name == "" && (content.Kind() == reflect.Struct || content.Kind() == reflect.Pointer) {
			continue
		}
		closed = member.Index
		has := func(option string) bool { return slices.Contains(strings.Split(options, ","), option) }
		if err != nil || !content.CanInterface() || tag == "-" || has("omitzero") && content.IsZero() || has("omitempty") && isEmpty(content) {
			continue
		}
		value, err := dynamic(content, depth)
		if err != nil {
			return nil, err
		}
		if kind := KindOf(content.Interface()); has("string") && (kind == NumberKind || kind == BoolKind) {
			value = Call("tostring", value)
		}
		if name == "" {
			name = member.Name
		}
		if slices.ContainsFunc(object.Items, func(item expr.Item) bool { return item.Key == name }) {
			return nil, fmt.Errorf("two fields of %s are both called %q", v.Type(), name)
		}
		object.Items = append(object.Items, expr.Item{Key: name, Value: value})
	}
	return object, nil
}

// isEmpty is what omitempty leaves out, and unset Values too.
func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Array, reflect.Map, reflect.Slice, reflect.String:
		return v.Len() == 0
	case reflect.Struct:
		return shapeOf(v.Type()).kind <= MapKind && v.IsZero()
	default:
		return v.IsZero()
	}
}
