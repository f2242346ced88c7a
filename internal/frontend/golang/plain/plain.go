// Package plain converts between plain Go values, such as settings, and those of variable files.
package plain

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// A plain value is Go data without Outputs, as a setting holds it. Unlike with encoding/json,
// its fields are named as in a variable file, and a duration is text.

var (
	durationType    = reflect.TypeFor[time.Duration]()
	marshalerType   = reflect.TypeFor[encoding.TextMarshaler]()
	unmarshalerType = reflect.TypeFor[encoding.TextUnmarshaler]()
)

// readsText reports whether a value of t is parsed from text by its own rules.
func readsText(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(unmarshalerType) && (t.Kind() == reflect.String || pointer.Implements(marshalerType))
}

type plainField struct {
	name     string
	index    []int
	typ      reflect.Type
	required bool
}

// plainFields lists the exported fields of a struct, with those of embedded structs among them.
func plainFields(t reflect.Type) []plainField {
	var fields []plainField
	for member := range t.Fields() {
		name, flags, _ := strings.Cut(member.Tag.Get("corbel"), ",")
		jsonName, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		switch name = cmp.Or(name, jsonName); {
		case name == "" && member.Anonymous && member.Type.Kind() == reflect.Struct && !readsText(member.Type):
			for _, inner := range plainFields(member.Type) {
				inner.index = slices.Concat(member.Index, inner.index)
				fields = append(fields, inner)
			}
		case name != "-" && member.IsExported():
			fields = append(fields, plainField{cmp.Or(name, govalue.SnakeCase(member.Name)), member.Index, member.Type, flags == "required"})
		}
	}
	return fields
}

func notPlain(t reflect.Type, why string) error {
	return diag.Errorf(diag.Pos{}, "a setting cannot hold the type %s, which %s", t, why).
		Mend("Use strings, numbers, bools, and slices, maps and structs of them. For an Output, declare an infra.Variable.")
}

// Type returns the type of t, which lies within the enclosing types, as a variable would have it.
func Type(t reflect.Type, enclosing []reflect.Type) (cty.Type, error) {
	switch kind, zero := t.Kind(), reflect.Zero(t); {
	case slices.Contains(enclosing, t):
		return cty.NilType, notPlain(t, "holds itself")
	case govalue.IsValue(t):
		return cty.NilType, notPlain(t, "has no value while the program runs")
	case kind == reflect.String || t == durationType || readsText(t):
		return cty.String, nil
	case reflect.PointerTo(t).Implements(unmarshalerType):
		return cty.NilType, notPlain(t, "has UnmarshalText but no MarshalText, so that no saved plan could hold it")
	case kind == reflect.Bool:
		return cty.Bool, nil
	case zero.CanInt() || zero.CanUint() || zero.CanFloat():
		return cty.Number, nil
	case kind == reflect.Interface && t.NumMethod() == 0:
		return cty.DynamicPseudoType, nil
	case kind == reflect.Pointer:
		return Type(t.Elem(), append(enclosing, t))
	case kind == reflect.Slice:
		element, err := Type(t.Elem(), append(enclosing, t))
		return cty.List(element), err
	case kind == reflect.Map && t.Key().Kind() == reflect.String:
		element, err := Type(t.Elem(), append(enclosing, t))
		return cty.Map(element), err
	case kind == reflect.Map:
		return cty.NilType, notPlain(t, "has keys that are not strings")
	case kind == reflect.Struct:
		return plainObjectType(t, append(enclosing, t))
	default:
		return cty.NilType, notPlain(t, "no variable file can spell")
	}
}

func plainObjectType(t reflect.Type, enclosing []reflect.Type) (_ cty.Type, err error) {
	members := map[string]cty.Type{}
	for _, f := range plainFields(t) {
		if _, taken := members[f.name]; taken {
			return cty.NilType, notPlain(t, fmt.Sprintf("has two fields called %q", f.name))
		}
		if members[f.name], err = Type(f.typ, enclosing); err != nil {
			return cty.NilType, err
		}
	}
	return cty.Object(members), nil
}

// Encode gives what decodePlain reads back as the same value.
func Encode(v reflect.Value, depth int) (cty.Value, error) {
	switch kind := v.Kind(); {
	case depth > govalue.MaxDepth:
		return cty.NilVal, fmt.Errorf("the value holds itself, or is nested more than %d deep", govalue.MaxDepth)
	case !v.IsValid():
		return cty.NullVal(cty.DynamicPseudoType), nil
	case govalue.IsValue(v.Type()):
		return cty.NilVal, notPlain(v.Type(), "has no value while the program runs")
	case kind == reflect.Pointer || kind == reflect.Interface:
		return Encode(v.Elem(), depth+1)
	case v.Type() == durationType:
		return cty.StringVal(time.Duration(v.Int()).String()), nil
	case readsText(v.Type()) && reflect.PointerTo(v.Type()).Implements(marshalerType):
		addressed := reflect.New(v.Type())
		addressed.Elem().Set(v)
		marshaler, _ := reflect.TypeAssert[encoding.TextMarshaler](addressed)
		text, err := marshaler.MarshalText()
		return cty.StringVal(string(text)), err
	case kind == reflect.Slice || kind == reflect.Array:
		elements := make([]cty.Value, v.Len())
		for i := range elements {
			var err error
			if elements[i], err = Encode(v.Index(i), depth+1); err != nil {
				return cty.NilVal, err
			}
		}
		return cty.TupleVal(elements), nil
	case kind == reflect.Struct, kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		return encodeMembers(v, depth+1)
	}
	switch e := govalue.ScalarValue(v).(type) {
	case *expr.Literal:
		return e.Value, nil
	case *expr.Invalid:
		return cty.NilVal, e.Problem
	default:
		return cty.NilVal, notPlain(v.Type(), "no variable file can spell")
	}
}

func encodeMembers(v reflect.Value, depth int) (_ cty.Value, err error) {
	members := map[string]reflect.Value{}
	if v.Kind() == reflect.Map {
		for key, member := range v.Seq2() {
			members[key.String()] = member
		}
	} else {
		for _, f := range plainFields(v.Type()) {
			members[f.name] = v.FieldByIndex(f.index)
		}
	}
	encoded := make(map[string]cty.Value, len(members))
	for name, member := range members {
		if encoded[name], err = Encode(member, depth); err != nil {
			return cty.NilVal, err
		}
	}
	return cty.ObjectVal(encoded), nil
}
