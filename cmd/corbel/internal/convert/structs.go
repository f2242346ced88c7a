package convert

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/cmd/corbel/internal/infer"
	"github.com/corbel-iac/corbel/internal/bindings"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
)

// member is a field of a struct that the converter declares.
type member struct {
	field
	// flags go after the name in the corbel tag, and tags are the others.
	flags, tags []string
	comment     string
}

// ownStruct is declared if the package's code turns out to name it.
type ownStruct struct {
	*goType
	source string
	file   *sourceFile
}

// fieldLike tells the keys of a record from those of a map, such as tags, and of a document, such as a policy.
var fieldLike = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// declareStruct returns the package's one struct with these members.
func (p *printer) declareStruct(wish, purpose string, members []member) *goType {
	source := p.structSource(members)
	if known := p.structBySource[source]; known != nil {
		return known
	}
	name := exported(wish)
	t := p.newStruct(p.taken.claim(name, exported(p.unit.name)+name), members)
	p.structBySource[source] = t
	p.structs = append(p.structs, ownStruct{t, fmt.Sprintf("// %s is %s %s.\ntype %[1]s struct {\n%[4]s}\n", t.name, purpose, p.unit.address, source), p.unit.file()})
	return t
}

func (p *printer) newStruct(name string, members []member) *goType {
	fields := make([]field, len(members))
	for i, m := range members {
		fields[i] = m.field
	}
	s := &structure{pkg: p.name, name: name, isValue: true, fields: func() []field { return fields }}
	s.identity = s
	return &goType{kind: structKind, structure: s}
}

// structSource names the members, and writes them out.
func (p *printer) structSource(members []member) string {
	taken, source := bindings.Namespace{"Object": true}, "infra.Object\n"
	for i := range members {
		m := &members[i]
		m.name = taken.Claim(exported(m.wire))
		own := m.wire
		if govalue.SnakeCase(m.name) == own {
			own = ""
		}
		tags := m.tags
		if own != "" || m.flags != nil {
			tags = append([]string{"corbel:" + strconv.Quote(strings.Join(append([]string{own}, m.flags...), ","))}, tags...)
		}
		if m.comment != "" {
			source += "\n" + m.comment
		}
		if source += m.name + " " + p.spell(m.t); tags != nil {
			source += " " + quote(strings.Join(tags, " "))
		}
		source += "\n"
	}
	return source
}

// declared is the Go type for a type constraint. Unless implied, the type's tags cannot say all of the constraint.
func (p *printer) declared(t cty.Type, defaults *typeexpr.Defaults, name string) (_ *goType, implied bool) {
	if defaults == nil {
		defaults = &typeexpr.Defaults{}
	}
	switch {
	case t.IsPrimitiveType():
		return map[cty.Type]*goType{cty.String: stringType, cty.Number: numberType, cty.Bool: boolType}[t], true
	case t.IsCollectionType():
		element, implied := p.declared(t.ElementType(), defaults.Children[""], singular(name))
		if t.IsMapType() {
			return mapOf(element), implied
		}
		return listOf(element), implied && t.IsListType()
	case t.IsTupleType():
		return listOf(anyType), false
	case !t.IsObjectType():
		return anyType, true
	}
	var members []member
	for _, wire := range p.inWrittenOrder(slices.Sorted(maps.Keys(t.AttributeTypes()))) {
		m := p.typed(wire, t.AttributeType(wire), defaults.Children[wire])
		switch fallback, ok := defaults.DefaultValues[wire]; {
		case ok && m.t == stringType && !fallback.IsNull():
			m.tags = append(m.tags, "default:"+strconv.Quote(fallback.AsString()))
		case ok && !fallback.IsNull():
			m.tags = append(m.tags, "default:"+strconv.Quote(proof.SpellValue(fallback)))
		case !t.AttributeOptional(wire):
			m.flags, m.always = append(m.flags, "required"), true
		}
		members = append(members, m)
	}
	return p.declareStruct(name, "an object in", members), true
}

// inWrittenOrder sorts the members of a type as the unit first has them.
func (p *printer) inWrittenOrder(wires []string) []string {
	rank := func(wire string) int {
		return slices.IndexFunc(p.unit.pieces[0].keys(), func(key *objectKey) bool { return key.name == wire })
	}
	slices.SortStableFunc(wires, func(a, b string) int { return rank(a) - rank(b) })
	return wires
}

// typed is a field whose tags give it a type constraint.
func (p *printer) typed(wire string, t cty.Type, defaults *typeexpr.Defaults) member {
	m, listed := member{field: field{wire: wire}}, t
	if t.IsSetType() {
		listed, m.flags = cty.List(t.ElementType()), []string{"set"}
	}
	own, implied := p.declared(listed, defaults, wire)
	if m.t = pointerTo(own); !implied {
		m.flags, m.tags = nil, []string{"type:" + strconv.Quote(proof.SpellType(&program.Variable{Type: t, Defaults: defaults}))}
	}
	return m
}

// inferred is the Go type for what HCL works out by itself.
func (p *printer) inferred(t infer.Type) *goType {
	switch t.Kind {
	case infer.List:
		return listOf(p.inferred(*t.Element))
	case infer.Map:
		return mapOf(p.inferred(*t.Element))
	case infer.Object:
		var types []*goType
		for _, member := range t.Members {
			types = append(types, p.inferred(member))
		}
		if all := common(types...); all.scalar() {
			return mapOf(all)
		}
		return anyType
	default:
		return [...]*goType{infer.Nothing: nullType, infer.String: stringType, infer.Number: numberType, infer.Bool: boolType, infer.Any: anyType}[t.Kind]
	}
}
