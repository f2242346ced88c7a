package gen

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/infer"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// longestDefault is how much of a default a comment spells out.
const longestDefault = 200

// moduleShapes finds the shapes of a module's inputs or of its outputs.
type moduleShapes struct {
	shapes
	secrets map[infer.Place]bool
}

func newModuleShapes(secrets map[infer.Place]bool) *moduleShapes {
	return &moduleShapes{shapes{byKey: map[string]*shape{}}, secrets}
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

func (s *moduleShapes) input(v *program.Value) field {
	declared := v.Variable
	f := s.field(part{infer.Declared(declared.Type), infer.Place(declared.Name), declared.Defaults})
	f.description, f.flags = declared.Description, slices.DeleteFunc(f.flags, func(flag string) bool { return flag == "required" })
	f.flag("sensitive", declared.Sensitive && !slices.Contains(f.flags, "sensitive"))
	if literal, ok := declared.Default.(*expr.Literal); !ok {
		f.flags = slices.Insert(f.flags, 0, "required")
	} else if f.flags = slices.Insert(f.flags, 0, "optional"); !slices.Contains(f.flags, "sensitive") {
		f.note = defaultNote(literal.Value)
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

func (s *moduleShapes) field(p part) field {
	f := field{goType: s.goType(p)}
	if f.nested != nil && f.before == "" {
		f.goType = pointerTo(f.nested)
	}
	if p.place == "" {
		f.flags = []string{"output"}
		f.flag("sensitive", marksBeforeMembers(p.Type, f.nested != nil))
	} else {
		f.flag("optional", p.Optional)
		f.flag("required", !p.Optional)
		f.flag("sensitive", s.secrets[p.place])
	}
	f.flag("set", p.MayBeSet)
	return f
}

// marksBeforeMembers reports whether a value may have a mark that no field of a nested struct tells of.
func marksBeforeMembers(t infer.Type, hasStruct bool) bool {
	if !hasStruct {
		return t.HoldsSensitive()
	}
	return t.Sensitive || t.Element != nil && marksBeforeMembers(*t.Element, true)
}

func (s *moduleShapes) goType(p part) goType {
	switch p.Kind {
	case infer.String:
		return goType{before: "infra.String"}
	case infer.Number:
		return goType{before: "infra.Number"}
	case infer.Bool:
		return goType{before: "infra.Bool"}
	case infer.List:
		return s.goType(p.within("", *p.Element)).within("List")
	case infer.Map:
		return s.goType(p.within("", *p.Element)).within("Map")
	case infer.Object:
		return s.object(p)
	default:
		return goType{before: "infra.Any"}
	}
}

// object falls back on Any for one with a key that no tag can hold.
func (s *moduleShapes) object(p part) goType {
	fields := make(map[string]field, len(p.Members))
	for _, wire := range slices.Sorted(maps.Keys(p.Members)) {
		if !fitsTag(wire) || wire == "-" {
			return goType{before: "infra.Any"}
		}
		f := s.field(p.within(wire, p.Members[wire]))
		if p.defaults != nil && !slices.Contains(f.flags, "sensitive") {
			if value, ok := p.defaults.DefaultValues[wire]; ok {
				f.note = defaultNote(value)
			}
		}
		fields[wire] = f
	}
	return goType{nested: s.intern(fields)}
}
