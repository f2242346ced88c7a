package convert

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

func (p *printer) literal(value cty.Value, w want) code {
	if value.IsNull() {
		t := or(w.t, nullType)
		return code{text: "tf.Null[" + p.spell(t) + "]()", t: t}
	}
	if w.t != nil && w.t.scalar() && w.Type != cty.NilType && w.Type.IsPrimitiveType() {
		if converted, err := convert.Convert(value, w.Type); err == nil {
			value = converted
		}
	}
	switch value.Type() {
	case cty.String:
		return textCode(quote(value.AsString()))
	case cty.Bool:
		return code{text: map[bool]string{true: "infra.True", false: "infra.False"}[value.True()], t: boolType, plain: strconv.FormatBool(value.True())}
	}
	nearest, _ := value.AsBigFloat().Float64()
	digits := strconv.FormatFloat(nearest, 'g', -1, 64)
	if whole, _ := value.AsBigFloat().Int64(); value.AsBigFloat().IsInt() && whole > -1<<63 && whole < 1<<63-1 {
		digits = strconv.FormatInt(whole, 10)
	}
	if again, err := cty.ParseNumberVal(digits); err != nil || !again.RawEquals(value) {
		return p.verbatim(&expr.Literal{Value: value}, numberType)
	}
	return code{text: "infra.Num(" + digits + ")", t: numberType, plain: digits}
}

func textCode(plain string) code {
	return code{text: "infra.Str(" + plain + ")", t: stringType, plain: plain}
}

func or(t, fallback *goType) *goType {
	if t == nil {
		return fallback
	}
	return t
}

// elementOf is what a wanted collection holds, or else nil.
func (w want) elementOf(k kind) *goType {
	if w.t == nil || w.t.kind != k {
		return nil
	}
	return w.t.element
}

// plainly lists the values of plain Go for some codes, or returns nil if one has none.
func plainly(codes []code) (plain []string) {
	for _, c := range codes {
		if plain = append(plain, c.plain); c.plain == "" {
			return nil
		}
	}
	return plain
}

func (p *printer) tuple(e *expr.Tuple, w want) code {
	element := w.elementOf(listKind)
	if element == nil {
		element = p.elementType(e.Items)
	}
	items, texts := make([]code, len(e.Items)), make([]string, len(e.Items))
	for i, item := range e.Items {
		items[i] = p.as(item, element, w.Element())
		texts[i] = items[i].text
	}
	switch plain := plainly(items); {
	case element.kind == stringKind && (plain != nil || len(items) == 0):
		return code{text: apply("infra.Strs", plain...), t: listOf(element)}
	case element.kind == numberKind && plain != nil && !slices.ContainsFunc(plain, isFraction):
		return code{text: apply("infra.Nums", plain...), t: listOf(element)}
	case len(items) == 0:
		return code{text: "infra.ListOf[" + p.spell(element) + "]()", t: listOf(element)}
	default:
		return code{text: apply("infra.ListOf", texts...), t: listOf(element)}
	}
}

func isFraction(digits string) bool {
	_, err := strconv.Atoi(digits)
	return err != nil
}

// elementType is a struct for objects that all have the same members.
func (p *printer) elementType(elements []expr.Expr) *goType {
	var objects []*expr.Object
	for _, e := range elements {
		object, ok := e.(*expr.Object)
		if !ok || len(objects) > 0 && !slices.Equal(sortedKeys(objects[0]), sortedKeys(object)) {
			return p.commonOf(elements...)
		}
		objects = append(objects, object)
	}
	if t := p.record(objects, singular(p.subject)); t != nil {
		return t
	}
	return p.commonOf(elements...)
}

func sortedKeys(object *expr.Object) []string {
	keys := make([]string, len(object.Items))
	for i, item := range object.Items {
		keys[i] = item.Key
	}
	slices.Sort(keys)
	return keys
}

// record declares a struct for objects with the same members. It returns nil if those are not named as fields are.
func (p *printer) record(objects []*expr.Object, name string) *goType {
	if len(objects) == 0 || len(objects[0].Items) == 0 || slices.ContainsFunc(sortedKeys(objects[0]), func(key string) bool { return !fieldLike.MatchString(key) }) {
		return nil
	}
	var members []member
	for _, item := range objects[0].Items {
		values := make([]expr.Expr, len(objects))
		for i, object := range objects {
			values[i] = proof.Pick(object, &expr.Literal{Value: cty.StringVal(item.Key)})
		}
		outer := p.subject
		p.subject = item.Key
		members = append(members, present(item.Key, p.commonOf(values...)))
		p.subject = outer
	}
	return p.declareStruct(name, "an object in", members)
}

// present is a field that, if it is a struct, is read directly.
func present(wire string, t *goType) member {
	m := member{field: field{wire: wire, t: t, always: true}}
	if t.structure != nil {
		m.flags = []string{"required"}
	}
	return m
}

func (p *printer) object(e *expr.Object, w want) code {
	t := w.t
	if t == nil || t.kind != mapKind && t.structure == nil {
		t = p.objectType(e)
	}
	switch {
	case t.kind == mapKind:
		return p.mapLiteral(e, t, w.Use)
	case t.structure != nil && fits(e, t, w.Use):
		var members []string
		for _, item := range e.Items {
			if f, _ := t.field(item.Key); !proof.IsNull(item.Value) {
				members = append(members, p.ofKey(item.Key)+f.name+": "+p.as(item.Value, f.t, w.Member(item.Key)).text)
			}
		}
		return code{text: structLiteral(p.spell(t), members), t: t, sure: true}
	default:
		plain := p.dynamic(e, w.Use)
		return code{text: "infra.AnyOf(" + plain + ")", t: anyType, plain: plain}
	}
}

func structLiteral(of string, members []string) string {
	if of[0] == '*' {
		of = "&" + of[1:]
	}
	return composite(of, members)
}

// fits reports whether a struct gives the same object. It has null for the fields that are left out.
func fits(e *expr.Object, t *goType, u proof.Use) bool {
	unknown := func(item expr.Item) bool {
		f, ok := t.field(item.Key)
		return !ok || f.readOnly && !proof.IsNull(item.Value)
	}
	return !slices.ContainsFunc(e.Items, unknown) && (len(e.Items) == len(t.fields()) || u.Type != cty.NilType && u.Type.IsObjectType())
}

func (p *printer) objectType(e *expr.Object) *goType {
	values := make([]expr.Expr, len(e.Items))
	for i, item := range e.Items {
		values[i] = item.Value
	}
	if element := p.elementType(values); !element.mixed() || element.structure != nil || len(values) == 0 {
		return mapOf(element)
	}
	return or(p.record([]*expr.Object{e}, p.subject), anyType)
}

func (p *printer) mapLiteral(e *expr.Object, t *goType, u proof.Use) code {
	if t.element.kind == anyKind && len(e.Items) > 0 {
		plain := p.dynamic(e, u)
		return code{text: "tf.As[" + p.spell(t) + "](" + plain + ")", t: t, plain: plain}
	}
	var keys []string
	var values []code
	for _, item := range e.Items {
		keys, values = append(keys, p.ofKey(item.Key)+strconv.Quote(item.Key)+": "), append(values, p.as(item.Value, t.element, u.Member(item.Key)))
	}
	plain, of := plainly(values), p.spell(t.element)
	for i, value := range values {
		switch {
		case t.element.kind == stringKind && plain != nil:
			keys[i] += value.plain
		case t.element.kind == structKind && strings.HasPrefix(value.text, of+"{"):
			keys[i] += value.text[len(of):] // The map's type implies the element's.
		default:
			keys[i] += value.text
		}
	}
	switch {
	case len(keys) == 0 && t.element.kind == stringKind:
		return code{text: "infra.StrMap(nil)", t: t}
	case len(keys) == 0:
		return code{text: "infra.MapOf[" + of + "](nil)", t: t}
	case t.element.kind == stringKind && plain != nil:
		return code{text: "infra.StrMap(" + composite("map[string]string", keys) + ")", t: t}
	default:
		return code{text: "infra.MapOf(" + composite("map[string]"+of, keys) + ")", t: t}
	}
}
