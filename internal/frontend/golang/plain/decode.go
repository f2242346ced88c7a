package plain

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/gocty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/diag"
)

func misfit(path, format string, args ...any) diag.Diagnostic {
	return diag.Errorf(diag.Pos{}, format, args...).On("", strings.TrimPrefix(path, "."))
}

// Decode stores a value, which lies at path, in a Go value whose type plainType accepts.
// The fields of a struct that it leaves out stay as they are. Nothing that into refers to is changed.
func Decode(value cty.Value, into reflect.Value, path string) error {
	t := into.Type()
	switch kind := t.Kind(); {
	case value.IsNull() && slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map}, kind):
		into.SetZero()
		return nil
	case value.IsNull():
		return misfit(path, "the value must not be null")
	case kind == reflect.Pointer:
		fresh := reflect.New(t.Elem())
		if !into.IsNil() {
			fresh.Elem().Set(into.Elem())
		}
		into.Set(fresh)
		return Decode(value, fresh.Elem(), path)
	case readsText(t): // whatever its kind
	case kind == reflect.Slice:
		return decodeSlice(value, into, path)
	case kind == reflect.Map || kind == reflect.Struct:
		if !value.Type().IsObjectType() && !value.Type().IsMapType() {
			return misfit(path, `the value must be an object, such as { key = "a" }`)
		}
		if kind == reflect.Map {
			return decodeMap(value, into, path)
		}
		return decodeStruct(value, into, path)
	}
	fresh := reflect.New(t)
	if err := decodeLeaf(value, fresh); err != nil {
		return misfit(path, "the value is not a valid %s: %v", t, err)
	}
	into.Set(fresh.Elem())
	return nil
}

func decodeLeaf(value cty.Value, pointer reflect.Value) error {
	into := pointer.Elem()
	wanted, err := Type(into.Type(), nil)
	if err == nil {
		value, err = convert.Convert(value, wanted)
	}
	switch {
	case err != nil:
		return err
	case wanted == cty.DynamicPseudoType:
		text, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
		return errors.Join(err, json.Unmarshal(text, pointer.Interface()))
	case into.Type() == durationType:
		duration, err := time.ParseDuration(value.AsString())
		if into.SetInt(int64(duration)); err != nil {
			return errors.New(`a number with a unit is required, such as "30s" or "1h15m"`)
		}
		return nil
	case readsText(into.Type()):
		unmarshaler, _ := reflect.TypeAssert[encoding.TextUnmarshaler](pointer)
		return unmarshaler.UnmarshalText([]byte(value.AsString()))
	case into.CanUint() && !value.AsBigFloat().IsInt():
		return errors.New("value must be a whole number")
	default:
		return gocty.FromCtyValue(value, pointer.Interface())
	}
}

func decodeSlice(value cty.Value, into reflect.Value, path string) error {
	if !value.Type().IsTupleType() && !value.Type().IsListType() {
		return misfit(path, `the value must be a list, such as ["a", "b"]`)
	}
	into.Set(reflect.MakeSlice(into.Type(), value.LengthInt(), value.LengthInt()))
	for i, element := range value.AsValueSlice() {
		if err := Decode(element, into.Index(i), fmt.Sprintf("%s[%d]", path, i)); err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(value cty.Value, into reflect.Value, path string) error {
	into.Set(reflect.MakeMap(into.Type()))
	for key, member := range value.Elements() {
		element := reflect.New(into.Type().Elem()).Elem()
		if err := Decode(member, element, fmt.Sprintf("%s[%q]", path, key.AsString())); err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(key.AsString()).Convert(into.Type().Key()), element)
	}
	return nil
}

func decodeStruct(value cty.Value, into reflect.Value, path string) error {
	fields, members := plainFields(into.Type()), value.AsValueMap()
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	for key := range value.Elements() {
		if !slices.Contains(names, key.AsString()) {
			return misfit(path, "%s has no field %q", into.Type(), key.AsString()).Mend("Its fields are %s.", strings.Join(names, ", "))
		}
	}
	for _, f := range fields {
		member, given := members[f.name]
		switch absent := !given || member.IsNull() && f.typ.Kind() != reflect.Pointer; {
		case absent && f.required:
			return misfit(path, "the field %q is required", f.name)
		case !absent:
			if err := Decode(member, into.FieldByIndex(f.index), path+"."+f.name); err != nil {
				return err
			}
		}
	}
	return nil
}
