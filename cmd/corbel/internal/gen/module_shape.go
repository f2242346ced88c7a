package gen

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/infer"
	"github.com/corbel-iac/corbel/internal/bindings"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// longestDefault is how much of a default a comment spells out.
const longestDefault = 200

// moduleShapes finds the shapes of a module's inputs or of its outputs.
type moduleShapes struct {
	bindings.Shapes
	secrets map[infer.Place]bool
}

func newModuleShapes(secrets map[infer.Place]bool) *moduleShapes {
	return &moduleShapes{bindings.Shapes{}, secrets}
}

// part is a value within an input or an output.
type part struct {
	infer.Type
	// place is empty in an output.
	place    infer.Place
	defaults *typeexpr.Defaults
}

// within goes to a member, or with the empty name to the elements.
func (p part) within(name string, t infer.Type) part {
	inner := part{Type: t, place: p.place}
	if p.place != "" && name != "" {
		inner.place = p.place.Member(name)
	}
	if p.defaults != nil {
		inner.defaults = p.defaults.Children[name]
	}
	return inner
}

func (s *moduleShapes) input(v *program.Value) bindings.Field {
	declared := v.Variable
	f := s.field(part{infer.Declared(declared.Type), infer.Place(declared.Name), declared.Defaults})
	f.Description, f.Flags = declared.Description, slices.DeleteFunc(f.Flags, func(flag string) bool { return flag == "required" })
	f.Flag("sensitive", declared.Hidden() && !slices.Contains(f.Flags, "sensitive"))
	if literal, ok := declared.Default.(*expr.Literal); !ok {
		f.Flags = slices.Insert(f.Flags, 0, "required")
	} else if f.Flags = slices.Insert(f.Flags, 0, "optional"); !slices.Contains(f.Flags, "sensitive") {
		f.Note = defaultNote(literal.Value)
	}
	return f
}

func defaultNote(value cty.Value) string {
	if value.IsNull() {
		return ""
	}
	// JSON is valid HCL, and has one line.
	text, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
	if err != nil || len(text) > longestDefault {
		return "Optional; see the module for the default."
	}
	return "Optional; the default is " + strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(string(text)) + "."
}

func (s *moduleShapes) field(p part) bindings.Field {
	f := bindings.Field{GoType: s.goType(p)}
	if f.Nested != nil && f.Before == "" {
		f.GoType = bindings.PointerTo(f.Nested)
	}
	if p.place == "" {
		f.Flags = []string{"output"}
		f.Flag("sensitive", marksBeforeMembers(p.Type, f.Nested != nil))
	} else {
		f.Flag("optional", p.Optional)
		f.Flag("required", !p.Optional)
		f.Flag("sensitive", s.secrets[p.place])
	}
	f.Flag("set", p.MayBeSet)
	return f
}

// marksBeforeMembers reports whether a value may have a mark that no field of a nested struct tells of.
func marksBeforeMembers(t infer.Type, hasStruct bool) bool {
	if !hasStruct {
		return t.HoldsSensitive()
	}
	return t.Sensitive || t.Element != nil && marksBeforeMembers(*t.Element, true)
}

func (s *moduleShapes) goType(p part) bindings.GoType {
	switch p.Kind {
	case infer.String:
		return bindings.GoType{Before: "infra.String"}
	case infer.Number:
		return bindings.GoType{Before: "infra.Number"}
	case infer.Bool:
		return bindings.GoType{Before: "infra.Bool"}
	case infer.List:
		return s.goType(p.within("", *p.Element)).Within("List")
	case infer.Map:
		return s.goType(p.within("", *p.Element)).Within("Map")
	case infer.Object:
		return s.object(p)
	default:
		return bindings.GoType{Before: "infra.Any"}
	}
}

// object falls back on Any for one with a key that no tag can hold.
func (s *moduleShapes) object(p part) bindings.GoType {
	fields := make(map[string]bindings.Field, len(p.Members))
	for _, wire := range slices.Sorted(maps.Keys(p.Members)) {
		if !bindings.FitsTag(wire) || wire == "-" {
			return bindings.GoType{Before: "infra.Any"}
		}
		f := s.field(p.within(wire, p.Members[wire]))
		if p.defaults != nil && !slices.Contains(f.Flags, "sensitive") {
			if value, ok := p.defaults.DefaultValues[wire]; ok {
				f.Note = defaultNote(value)
			}
		}
		fields[wire] = f
	}
	return bindings.GoType{Nested: s.Intern(fields)}
}
