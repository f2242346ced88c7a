package gosource

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/bindings"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

// lineWidth is the most that the items in one line of a literal take.
const lineWidth = 72

// place is a field of a struct, or an element in it.
type place struct {
	// goType is spelled in full. It holds the struct called nested, if shape is not nil.
	goType, nested string
	shape          *bindings.Shape
	// name is for a variable that stands for the value.
	name string
}

func (at place) element(key string) place {
	at.goType, at.name = at.goType[strings.Index(at.goType, "[")+1:len(at.goType)-1], at.name+"_"+key
	return at
}

// members spells the braces of a struct.
func (p *printer) members(v cty.Value, structName string, shape *bindings.Shape, name string) string {
	var lines strings.Builder
	for i, f := range shape.Fields {
		if !v.Type().HasAttribute(f.Wire) || f.Before == "*" && isEmpty(v.GetAttr(f.Wire)) {
			continue
		}
		member, at := v.GetAttr(f.Wire), place{goType: f.Before + f.After, shape: f.Nested, name: name + "_" + f.Wire}
		if f.Nested != nil {
			at.nested = p.layout.TypeName(structName, &shape.Fields[i])
			at.goType = f.Before + p.pkg + "." + at.nested + f.After
		}
		fmt.Fprintf(&lines, "\n%s: %s,%s", f.Name, p.value(member, at), p.remark(member))
	}
	if lines.Len() == 0 {
		return "{}"
	}
	return "{" + lines.String() + "\n}"
}

func isEmpty(blocks cty.Value) bool {
	return blocks.IsKnown() && !blocks.IsMarked() && !blocks.Type().IsObjectType() && blocks.LengthInt() == 0
}

// remark names the tracked objects whose IDs a value holds. A reference would be better, but only the user knows the Go variable.
func (p *printer) remark(v cty.Value) string {
	values := []cty.Value{v}
	if v.IsKnown() && !v.IsMarked() && v.Type().IsCollectionType() {
		values = v.AsValueSlice()
	}
	var addresses []string
	for _, v := range values {
		if v.Type() == cty.String && v.IsKnown() && !v.IsMarked() && !v.IsNull() && p.set.Tracked[v.AsString()] != "" {
			addresses = append(addresses, style.Escape(p.set.Tracked[v.AsString()]))
		}
	}
	if addresses == nil {
		return ""
	}
	return " // the ID of " + strings.Join(addresses, ", ")
}

func (p *printer) value(v cty.Value, at place) string {
	switch {
	case v.IsMarked() || !v.IsKnown():
		return p.variable(v, at.goType, at.name)
	case at.goType == "infra.Any":
		return "infra.AnyOf(" + plain(v) + ")"
	case v.Type().IsPrimitiveType():
		return scalar(v)
	case strings.HasPrefix(at.goType, "infra.List[") || strings.HasPrefix(at.goType, "infra.Map["):
		return p.collection(v, at)
	case !v.Type().IsObjectType(): // Blocks of which there is at most one.
		return p.value(v.AsValueSlice()[0], at)
	default:
		return strings.Replace(at.goType, "*", "&", 1) + p.members(v, at.nested, at.shape, at.name)
	}
}

func (p *printer) collection(v cty.Value, at place) string {
	elementType, isMap := at.element("").goType, strings.HasPrefix(at.goType, "infra.Map[")
	if slices.ContainsFunc(v.AsValueSlice(), cty.Value.IsNull) {
		return fmt.Sprintf("infra.As[%s](infra.AnyOf(%s))", at.goType, plain(v))
	}
	var items []string
	for key, element := range v.Elements() {
		prefix, name := "", strconv.Itoa(len(items)+1)
		if isMap {
			prefix, name = plain(key)+": ", key.AsString()
		}
		if elementType == "infra.String" {
			items = append(items, prefix+plain(element))
		} else {
			items = append(items, prefix+p.value(element, at.element(name)))
		}
	}
	switch {
	case isMap && elementType == "infra.String":
		return "infra.StrMap(map[string]string" + braces(items) + ")"
	case isMap:
		return "infra.MapOf(map[string]" + elementType + braces(items) + ")"
	case elementType == "infra.String":
		return "infra.Strs(" + separated(items) + ")"
	case items == nil:
		return "infra.ListOf[" + elementType + "]()"
	default:
		return "infra.ListOf(" + separated(items) + ")"
	}
}

func braces(items []string) string { return "{" + separated(items) + "}" }

func separated(items []string) string {
	if line := strings.Join(items, ", "); len(items) == 1 && !strings.HasPrefix(line, `"`) || len(line) <= lineWidth && !strings.Contains(line, "\n") {
		return line
	}
	return "\n" + strings.Join(items, ",\n") + ",\n"
}

func scalar(v cty.Value) string {
	switch text := plain(v); {
	case v.Type() == cty.String:
		if document, ok := encodedIn(v.AsString()); ok {
			return "infra.JSONEncode(" + plain(document) + ")"
		}
		return "infra.Str(" + text + ")"
	case v.Type() == cty.Bool && v.True():
		return "infra.True"
	case v.Type() == cty.Bool:
		return "infra.False"
	case strings.HasPrefix(text, "infra."):
		return text
	default:
		return "infra.Num(" + text + ")"
	}
}

// encodedIn finds the object that JSONEncode would turn into exactly this text.
func encodedIn(text string) (cty.Value, bool) {
	var document ctyjson.SimpleJSONValue
	if !strings.HasPrefix(text, `{"`) || document.UnmarshalJSON([]byte(text)) != nil {
		return cty.NilVal, false
	}
	again, err := document.MarshalJSON()
	return document.Value, err == nil && string(again) == text
}

// plain spells a value as infra.AnyOf takes it.
func plain(v cty.Value) string {
	switch t := v.Type(); {
	case v.IsNull():
		return "nil"
	case t == cty.String:
		return quote(v.AsString())
	case t == cty.Bool:
		return strconv.FormatBool(v.True())
	case t == cty.Number:
		return number(v.AsBigFloat())
	}
	keyed := v.Type().IsMapType() || v.Type().IsObjectType()
	var items []string
	for key, element := range v.Elements() {
		if keyed {
			items = append(items, plain(key)+": "+plain(element))
		} else {
			items = append(items, plain(element))
		}
	}
	if keyed {
		return "map[string]any" + braces(items)
	}
	return "[]any" + braces(items)
}

// number falls back on text for one that Go's int or float64 would change.
func number(n *big.Float) string {
	text := n.Text('f', -1)
	_, notInt := strconv.ParseInt(text, 10, 64)
	if f, _ := n.Float64(); notInt == nil || !n.IsInt() && strconv.FormatFloat(f, 'f', -1, 64) == text {
		return text
	}
	return "infra.ToNumber(" + strconv.Quote(text) + ")"
}

// quote keeps lines and quotation marks as they are, where backquotes can hold the text and a terminal can show it.
func quote(text string) string {
	if strings.ContainsAny(text, "\"\n") && !strings.ContainsFunc(text, func(r rune) bool { return r == '`' || r != '\n' && r != '\t' && !strconv.IsPrint(r) }) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
