package proof

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Use is what becomes of a value. The less of it shows, the more ways there are to spell it. The zero Use shows all.
type Use struct {
	// Type, unless it is cty.NilType, is what the value is converted to.
	Type cty.Type
	// blind tells how deep a list passes for a tuple with the same elements.
	blind blindness
	// Caught tells that a try or a can sees whether it fails.
	Caught bool
}

type blindness uint8

const (
	seeing blindness = iota
	atTop
	// inLists goes into the elements of lists, but not into objects.
	inLists
	throughout
	// strictly holds in a branch whose type has a say in the other branch's, whatever it is converted to later.
	strictly
)

// Iterated is the use of a collection whose elements are only taken one by one.
func Iterated() Use { return Use{blind: atTop} }

// Converted is the use of a value that gets the type t, which may be cty.NilType.
func Converted(t cty.Type) Use { return Use{}.As(t) }

// Loose reports whether a list passes for a tuple.
func (u Use) Loose() bool {
	return u.blind != strictly && (u.blind != seeing || u.Type != cty.NilType && u.Type.IsCollectionType())
}

// As is the use of an operand that is converted to t, which may be cty.NilType.
func (u Use) As(t cty.Type) Use {
	if t == cty.DynamicPseudoType {
		t = cty.NilType
	}
	return Use{Type: t, Caught: u.Caught}
}

// Plain is the use of an operand of which everything shows.
func (u Use) Plain() Use { return Use{Caught: u.Caught} }

// Iterated is the use of an operand whose elements are only taken one by one.
func (u Use) Iterated() Use { return Use{blind: atTop, Caught: u.Caught} }

// Element is the use of an element of a list.
func (u Use) Element() Use {
	inner := u.Plain()
	if u.Type != cty.NilType && u.Type.IsCollectionType() && !u.Type.ElementType().HasDynamicTypes() {
		inner = u.As(u.Type.ElementType())
	}
	if u.blind >= inLists {
		inner.blind = u.blind
	}
	return inner
}

// Member is the use of a member of an object, whose name is "" if it is not known.
func (u Use) Member(name string) Use {
	inner := u.Element()
	if u.Type != cty.NilType && u.Type.IsObjectType() && u.Type.HasAttribute(name) {
		inner.Type = u.As(u.Type.AttributeType(name)).Type
	}
	if u.blind == inLists {
		inner.blind = seeing
	}
	return inner
}

// Branch is the use of either branch of a conditional. Beside a set, a tuple would become one, and a list would not.
func (u Use) Branch(e *expr.Conditional, forms *Forms) Use {
	maybeSet := func(e expr.Expr) bool { return forms.Of(e).Kind == Set || forms.Of(e).Kind == Unknown }
	if maybeSet(e.Then) && !IsNull(e.Else) || maybeSet(e.Else) && !IsNull(e.Then) {
		u.blind = strictly
	}
	return u
}

// Operand is the use of one of an operator.
func (u Use) Operand(op string) Use {
	switch op {
	case "==", "!=":
		return u.Plain()
	case "&&", "||", "!":
		return u.As(cty.Bool)
	default:
		return u.As(cty.Number)
	}
}

// iterating lists the functions that take the elements of their first argument, and do not show what held them.
var iterating = []string{"length", "element", "contains", "one", "index", "sum", "toset", "tolist", "distinct", "zipmap"}

// Argument is the use of one of a call.
func (u Use) Argument(e *expr.Call, i int) Use {
	switch t := Parameter(e, i); {
	case t != cty.NilType:
		return u.As(t)
	case e.Spread && i == len(e.Args)-1:
		return u.Iterated()
	case e.Name == "can" || e.Name == "try" && u.Caught && i < len(e.Args)-1:
		return Use{Caught: true}
	case e.Name == "try":
		u.Caught = u.Caught || i < len(e.Args)-1
		return u
	case e.Name == "merge" && (u.Type == cty.NilType || u.Type.IsMapType()), e.Name == "concat" && u.Type != cty.NilType, e.Name == "sensitive":
		return u
	case e.Name == "concat" || e.Name == "coalescelist" || e.Name == "reverse" || e.Name == "slice" && i == 0:
		if u.Loose() {
			return Use{blind: max(u.blind, atTop), Caught: u.Caught}
		}
	case e.Name == "zipmap" && i == 1 && u.Type != cty.NilType && u.Type.IsMapType():
		return u.As(cty.List(u.Type.ElementType()))
	case e.Name == "jsonencode" || e.Name == "yamlencode":
		return Use{blind: throughout, Caught: u.Caught}
	case e.Name == "flatten":
		return Use{blind: inLists, Caught: u.Caught}
	case i == 0 && slices.Contains(iterating, e.Name):
		return u.Iterated()
	}
	return u.Plain()
}
