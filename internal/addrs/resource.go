// Package addrs holds Terraform's addresses as comparable values. Strings are
// for display and for files only.
package addrs

import (
	"cmp"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Mode tells managed resources from data sources and ephemeral resources.
type Mode uint8

// The modes.
const (
	Managed Mode = iota
	Data
	// Ephemeral resources are never stored, but a state may list them as dependencies.
	Ephemeral
)

// String spells the mode as state and plan files do.
func (m Mode) String() string {
	return [...]string{Managed: "managed", Data: "data", Ephemeral: "ephemeral"}[m]
}

// Resource addresses a resource in one instance of its module, with all of its own instances.
type Resource struct {
	Module Module
	Mode   Mode
	Type   string
	Name   string
}

// Local is the address as seen from inside its own module.
func (r Resource) Local() string {
	if r.Mode != Managed {
		return r.Mode.String() + "." + r.Type + "." + r.Name
	}
	return r.Type + "." + r.Name
}

func (r Resource) String() string {
	if r.Module == Root {
		return r.Local()
	}
	return string(r.Module) + "." + r.Local()
}

// Instance returns the instance of r that has the key.
func (r Resource) Instance(key Key) Instance { return Instance{r, key} }

// Compare orders resources as state files do.
func (r Resource) Compare(other Resource) int {
	return cmp.Or(
		cmp.Compare(r.Module, other.Module),
		cmp.Compare(r.Mode.String(), other.Mode.String()),
		cmp.Compare(r.Type, other.Type),
		cmp.Compare(r.Name, other.Name),
	)
}

// KeyKind tells which sort of repetition made an instance.
type KeyKind uint8

// The kinds of key, in sorting order.
const (
	NoKeyKind KeyKind = iota
	IntKeyKind
	StringKeyKind
)

// Key tells the instances of a resource or a module apart. The zero value is no key.
type Key struct {
	Text  string
	Index int
	Kind  KeyKind
}

// NoKey is the key of a resource without Count or ForEach.
var NoKey Key

// IntKey is the key of a Count instance.
func IntKey(index int) Key { return Key{Kind: IntKeyKind, Index: index} }

// StringKey is the key of a ForEach instance.
func StringKey(text string) Key { return Key{Kind: StringKeyKind, Text: text} }

// String spells the key with its brackets, or is empty for no key.
func (k Key) String() string {
	switch k.Kind {
	case IntKeyKind:
		return "[" + strconv.Itoa(k.Index) + "]"
	case StringKeyKind:
		return "[" + string(hclwrite.TokensForValue(cty.StringVal(k.Text)).Bytes()) + "]"
	default:
		return ""
	}
}

// Value is the key as a number or a string, or cty.NilVal for no key.
func (k Key) Value() cty.Value {
	switch k.Kind {
	case IntKeyKind:
		return cty.NumberIntVal(int64(k.Index))
	case StringKeyKind:
		return cty.StringVal(k.Text)
	default:
		return cty.NilVal
	}
}

// Compare orders keys: none, then numbers, then strings.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Kind, other.Kind), cmp.Compare(k.Index, other.Index), cmp.Compare(k.Text, other.Text))
}

// Instance addresses one instance of a resource.
type Instance struct {
	Resource Resource
	Key      Key
}

func (i Instance) String() string { return i.Resource.String() + i.Key.String() }

// Current addresses the object of i that is not deposed.
func (i Instance) Current() Object { return Object{Instance: i} }

// Compare orders instances as state files do.
func (i Instance) Compare(other Instance) int {
	return cmp.Or(i.Resource.Compare(other.Resource), i.Key.Compare(other.Key))
}

// Object addresses the current object of an instance, or a deposed one.
type Object struct {
	Instance Instance
	Deposed  string
}

func (o Object) String() string {
	if o.Deposed == "" {
		return o.Instance.String()
	}
	return o.Instance.String() + " (deposed object " + o.Deposed + ")"
}

// Compare orders objects as state files do.
func (o Object) Compare(other Object) int {
	return cmp.Or(o.Instance.Compare(other.Instance), cmp.Compare(o.Deposed, other.Deposed))
}
