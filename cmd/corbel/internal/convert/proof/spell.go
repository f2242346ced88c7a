package proof

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Speller writes expressions as HCL, on one line.
type Speller struct {
	// Instead, which may be nil, is asked first about each node. It returns "" to have it spelled.
	Instead func(expr.Expr) string
	// Bound holds the names of the symbols of the loops that have been met.
	Bound map[*expr.Symbol]string
}

// Spell takes any node.
func (s *Speller) Spell(e expr.Expr) string {
	if s.Instead != nil {
		if other := s.Instead(e); other != "" {
			return other
		}
	}
	switch e := e.(type) {
	case *expr.Literal:
		return SpellValue(e.Value)
	case *expr.Attr:
		return s.operand(e.X) + "." + e.Name
	case *expr.Index:
		if name, ok := TextOf(e.Key); ok && hclsyntax.ValidIdentifier(name) && s.Spell(e.Key) == strconv.Quote(name) {
			return s.operand(e.X) + "." + name
		}
		return s.operand(e.X) + "[" + s.Spell(e.Key) + "]"
	case *expr.Splat:
		return strings.Join(append([]string{s.operand(e.X) + "[*]"}, e.Names...), ".")
	case *expr.Each:
		s.bind(e.Value, s.operand(e.Over)+"[*]")
		return s.Spell(e.Result)
	case *expr.Call:
		return e.Name + "(" + s.list(e.Args) + map[bool]string{true: "..."}[e.Spread] + ")"
	case *expr.Template:
		return s.template(e)
	case *expr.Join:
		return `join("", ` + s.Spell(e.X) + ")"
	case *expr.Conditional:
		return s.term(e.If, 1) + " ? " + s.term(e.Then, 1) + " : " + s.Spell(e.Else)
	case *expr.Binary:
		return s.term(e.X, rank(e)) + " " + e.Op + " " + s.term(e.Y, rank(e)+1)
	case *expr.Unary:
		return e.Op + s.term(e.X, rank(e)+1)
	case *expr.Tuple:
		return "[" + s.list(e.Items) + "]"
	case *expr.Object, *expr.Pairs:
		return s.object(e)
	case *expr.For:
		return s.loop(e)
	default:
		return s.reference(e)
	}
}

var ranks = []string{"?", "||", "&&", "== !=", "< <= > >=", "+ -", "* / %", "unary", "splat"}

func rank(e expr.Expr) int {
	op := ""
	switch e := e.(type) {
	case *expr.Conditional:
		op = "?"
	case *expr.Binary:
		op = e.Op
	case *expr.Unary:
		op = "unary"
	case *expr.Splat, *expr.Each:
		op = "splat"
	default:
		return len(ranks)
	}
	return slices.IndexFunc(ranks, func(ops string) bool { return slices.Contains(strings.Fields(ops), op) })
}

func (s *Speller) term(e expr.Expr, least int) string {
	spelled := s.Spell(e)
	if rank(e) < least && !hclsyntax.ValidIdentifier(spelled) {
		return "(" + spelled + ")"
	}
	return spelled
}

func (s *Speller) operand(e expr.Expr) string { return s.term(e, len(ranks)) }

func (s *Speller) list(exprs []expr.Expr) string {
	spelled := make([]string, len(exprs))
	for i, e := range exprs {
		spelled[i] = s.Spell(e)
	}
	return strings.Join(spelled, ", ")
}

func (s *Speller) template(e *expr.Template) string {
	var spelled strings.Builder
	for i, part := range e.Parts {
		piece, isText := TextOf(part)
		// A dollar sign would escape the interpolation that follows it.
		if written := s.Spell(part); isText && written[0] == '"' && (i == len(e.Parts)-1 || !strings.HasSuffix(piece, "$") && !strings.HasSuffix(piece, "%")) {
			spelled.WriteString(written[1 : len(written)-1])
		} else {
			spelled.WriteString("${" + written + "}")
		}
	}
	if len(e.Parts) == 1 { // Alone, an interpolation would keep its type.
		spelled.WriteString(`${""}`)
	}
	return `"` + spelled.String() + `"`
}

func (s *Speller) object(e expr.Expr) string {
	var members []string
	switch e := e.(type) {
	case *expr.Object:
		for _, item := range e.Items {
			members = append(members, spellKey(item.Key)+" = "+s.Spell(item.Value))
		}
	case *expr.Pairs:
		for i, key := range e.Keys {
			members = append(members, "("+s.Spell(key)+") = "+s.Spell(e.Values[i]))
		}
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func spellKey(key string) string {
	if hclsyntax.ValidIdentifier(key) && key != "for" {
		return key
	}
	return SpellValue(cty.StringVal(key))
}

func (s *Speller) bind(symbol *expr.Symbol, name string) string {
	if s.Bound == nil {
		s.Bound = map[*expr.Symbol]string{}
	}
	s.Bound[symbol] = name
	return name
}

func (s *Speller) loop(e *expr.For) string {
	over, suffix := s.Spell(e.Over), ""
	if len(s.Bound) > 0 {
		suffix = strconv.Itoa(len(s.Bound) + 1)
	}
	head := s.bind(e.Value, "v"+suffix)
	if expr.Uses(e, e.Key) {
		head = s.bind(e.Key, "k"+suffix) + ", " + head
	}
	head, tail := "for "+head+" in "+over+" : ", s.Spell(e.Result)+map[bool]string{true: " ..."}[e.Group]
	if e.If != nil {
		tail += " if " + s.Spell(e.If)
	}
	if e.ResultKey == nil {
		return "[" + head + tail + "]"
	}
	return "{" + head + s.Spell(e.ResultKey) + " => " + tail + "}"
}

var symbolNames = map[expr.Role]string{
	expr.EachKey: "each.key", expr.EachValue: "each.value", expr.CountIndex: "count.index", expr.Self: "self", expr.LoopKey: "key", expr.LoopValue: "value",
}

func (s *Speller) reference(e expr.Expr) string {
	switch e := e.(type) {
	case *expr.Secret:
		return hidden
	case *expr.Applying:
		return "terraform.applying"
	case *expr.Context:
		return e.Name
	case *expr.Ref:
		return e.Resource.Local()
	case *expr.Var:
		return "var." + e.Name
	case *expr.Named:
		if e.Value.Kind == addrs.Result {
			return ModuleName(e.Value.Module) + e.Key.String() + "." + e.Value.Name
		}
		return e.Value.Kind.String() + "." + e.Value.Name
	case *expr.ModuleRef:
		return ModuleName(e.Module)
	case *expr.Symbol:
		return cmp.Or(s.Bound[e], symbolNames[e.Role])
	default:
		return fmt.Sprintf("(%T)", e)
	}
}

// ModuleName spells a module as its parent does.
func ModuleName(m addrs.Call) string {
	return "module." + string(m[strings.LastIndex(string(m), ".")+1:])
}

// SpellValue writes a known value as HCL, on one line.
func SpellValue(v cty.Value) string {
	if v.IsNull() || v.Type().IsPrimitiveType() {
		return string(hclwrite.TokensForValue(v).Bytes())
	}
	return new(Speller).Spell(Written(v))
}

// Written is the tree of literals that gives a known value, but for the types of its collections.
func Written(v cty.Value) expr.Expr {
	switch t := v.Type(); {
	case v.IsNull():
		return expr.Null
	case t.IsPrimitiveType():
		return &expr.Literal{Value: v}
	case t.IsObjectType() || t.IsMapType():
		object := &expr.Object{}
		for key, member := range v.Elements() {
			object.Items = append(object.Items, expr.Item{Key: key.AsString(), Value: Written(member)})
		}
		return object
	default:
		tuple := &expr.Tuple{}
		for _, element := range v.Elements() {
			tuple.Items = append(tuple.Items, Written(element))
		}
		return tuple
	}
}
