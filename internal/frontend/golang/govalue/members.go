package govalue

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// member is a field of a plain Go struct, as encoding/json sees it.
type member struct {
	name    string
	tagged  bool
	options []string
	index   []int
}

// membersOf lists the fields of t, with those of the embedded structs that have no name of their own.
func membersOf(t reflect.Type, index []int, enclosing []reflect.Type) (members []member) {
	if slices.Contains(enclosing, t) {
		return nil
	}
	for field := range t.Fields() {
		tag, inner := field.Tag.Get("json"), field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		name, options, _ := strings.Cut(tag, ",")
		switch at := slices.Concat(index, field.Index); {
		case tag == "-":
		case field.Anonymous && name == "" && inner.Kind() == reflect.Struct:
			members = append(members, membersOf(inner, at, append(slices.Clip(enclosing), t))...)
		case field.IsExported():
			members = append(members, member{cmp.Or(name, field.Name), name != "", strings.Split(options, ","), at})
		}
	}
	return members
}

// rank is lower for the one of two namesakes that hides the other.
func (m member) rank() int {
	if m.tagged {
		return 2 * len(m.index)
	}
	return 2*len(m.index) + 1
}

func (enc encoder) object(v reflect.Value, depth int) (expr.Expr, error) {
	members, best := membersOf(v.Type(), nil, nil), map[string]int{}
	for _, m := range members {
		best[m.name] = min(cmp.Or(best[m.name], m.rank()), m.rank())
	}
	object := &expr.Object{}
	for _, m := range members {
		content, err := v.FieldByIndexErr(m.index)
		if err != nil || m.rank() != best[m.name] || m.has("omitzero") && isZero(content) || m.has("omitempty") && isEmpty(content) {
			continue
		}
		if slices.ContainsFunc(object.Items, func(item expr.Item) bool { return item.Key == m.name }) {
			return nil, fmt.Errorf("two fields of %s are both called %q", v.Type(), m.name)
		}
		value, err := enc.value(content, depth)
		if err != nil {
			return nil, err
		}
		if m.has("string") {
			value = quoted(content, value)
		}
		object.Items = append(object.Items, expr.Item{Key: m.name, Value: value})
	}
	return object, nil
}

func (m member) has(option string) bool { return slices.Contains(m.options, option) }

// quoted is what the option "string" makes of a field's value.
func quoted(content reflect.Value, value expr.Expr) expr.Expr {
	if IsUnset(value) || content.Kind() == reflect.Interface {
		return value
	}
	_, digits := reflect.Indirect(content).Interface().(json.Number)
	switch kind := KindOf(reflect.Indirect(content).Interface()); {
	case digits:
		return Text(reflect.Indirect(content).String())
	case isEncodedByItself(content.Interface()) && !IsValue(content.Type()):
		return value
	case kind == NumberKind || kind == BoolKind:
		return Call("tostring", value)
	case reflect.Indirect(content).Kind() == reflect.String:
		return Call("jsonencode", value)
	default:
		return value
	}
}

// isZero is what omitzero leaves out.
func isZero(v reflect.Value) bool {
	if v.IsZero() && (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) {
		return true
	}
	addressable := reflect.New(v.Type())
	addressable.Elem().Set(v)
	for _, candidate := range []reflect.Value{v, addressable} {
		if own, ok := reflect.TypeAssert[interface{ IsZero() bool }](candidate); ok {
			return own.IsZero()
		}
	}
	return v.IsZero()
}

// isEmpty is what omitempty leaves out, and unset Values too.
func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Array, reflect.Map, reflect.Slice, reflect.String:
		return v.Len() == 0
	case reflect.Struct:
		return ShapeOf(v.Type()).Kind <= MapKind && v.IsZero()
	default:
		return v.IsZero()
	}
}
