package govalue

import (
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Tags are those of a field whose type is declared as in HCL.
type Tags struct{ reflect.StructTag }

func (s *Shape) TagsOf(f *Field) Tags {
	member, _ := s.Typ.FieldByName(f.GoName)
	return Tags{member.Tag}
}

func (t Tags) Has(flag string) bool {
	return slices.Contains(strings.Split(t.Get("corbel"), ",")[1:], flag)
}

// Constraint spells the type in HCL, with the defaults of its members.
func (s *Shape) Constraint(t Tags) string {
	switch {
	case t.Get("type") != "":
		return t.Get("type")
	case s.Kind <= BoolKind:
		return s.WireType().FriendlyName()
	case s.Kind == ListKind && t.Has("set"):
		return "set(" + s.Elem.Constraint(Tags{}) + ")"
	case s.Kind == ListKind:
		return "list(" + s.Elem.Constraint(Tags{}) + ")"
	case s.Kind == MapKind:
		return "map(" + s.Elem.Constraint(Tags{}) + ")"
	case s.IsStruct():
		return s.Object().objectConstraint()
	default:
		return "any"
	}
}

func (s *Shape) objectConstraint() string {
	var members []string
	for i := range s.Fields {
		f := &s.Fields[i]
		own := s.TagsOf(f)
		member := f.Shape.Constraint(own)
		switch fallback, ok := own.Lookup("default"); {
		case ok && f.Shape.Kind == StringKind:
			member = "optional(" + member + ", " + string(hclwrite.TokensForValue(cty.StringVal(fallback)).Bytes()) + ")"
		case ok:
			member = "optional(" + member + ", " + fallback + ")"
		case !f.Required:
			member = "optional(" + member + ")"
		}
		members = append(members, f.Name+" = "+member)
	}
	if len(members) > 1 && s.Fields[0].Name == "for" { // It would start a loop.
		members[0], members[1] = members[1], members[0]
	}
	return "object({" + strings.Join(members, ", ") + "})"
}
