package export

import (
	"slices"
	"strconv"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// reservedNames mean something at the start of an expression.
var reservedNames = []string{
	"var", "local", "module", "data", "resource", "ephemeral", "each", "count", "self", "path", "terraform", "tofu",
	"for", "in", "if", "null", "true", "false",
}

var fixedSymbols = map[expr.Role]string{
	expr.EachKey: "each.key", expr.EachValue: "each.value", expr.CountIndex: "count.index", expr.Self: "self",
}

// A binding gives a loop's symbol its spelling: a name, and for a dynamic block a member of it.
type binding struct {
	symbol       *expr.Symbol
	name, member string
	used         bool
}

func (s *scope) bind(symbol *expr.Symbol, name, member string) *binding {
	b := &binding{symbol: symbol, name: name, member: member}
	s.bindings = append(s.bindings, b)
	return b
}

func (s *scope) unbind(keep int) { s.bindings = s.bindings[:keep] }

// freeName returns wish, numbered if it would hide another name.
func (s *scope) freeName(wish string) string {
	for name, n := wish, 2; ; name, n = wish+"_"+strconv.Itoa(n), n+1 {
		bound := slices.ContainsFunc(s.bindings, func(b *binding) bool { return b.name == name })
		if !bound && !s.resourceTypes[name] && !slices.Contains(reservedNames, name) {
			return name
		}
	}
}

func (s *scope) symbol(symbol *expr.Symbol) syntax.Expr {
	if symbol.Module != addrs.Root {
		return s.element(symbol)
	}
	if text, ok := fixedSymbols[symbol.Role]; ok {
		return syntax.Raw(text)
	}
	for _, b := range slices.Backward(s.bindings) {
		if b.symbol == symbol {
			b.used = true
			return syntax.Raw(b.name + b.member)
		}
	}
	return s.fail(diag.Errorf(symbol.Pos, "a loop's element is used outside its callback"))
}

func (s *scope) forExpression(e *expr.For) syntax.Expr {
	loop := syntax.For{Over: s.spell(e.Over), Group: e.Group}
	defer s.unbind(len(s.bindings))
	key := s.bind(e.Key, s.freeName(keyName(e.Over)), "")
	value := s.bind(e.Value, s.freeName(elementName(e.Over)), "")
	if e.ResultKey != nil {
		loop.ResultKey = new(s.spell(e.ResultKey))
	}
	loop.Result = s.spell(e.Result)
	if e.If != nil {
		loop.If = new(s.spell(e.If))
	}
	loop.Names = "_"
	if value.used {
		loop.Names = value.name
	}
	if key.used {
		loop.Names = key.name + ", " + loop.Names
	}
	return loop.Expr()
}

func keyName(collection expr.Expr) string {
	switch e := collection.(type) {
	case *expr.Tuple, *expr.Splat:
		return "index"
	case *expr.For:
		if e.ResultKey == nil {
			return "index"
		}
	case *expr.Call:
		if slices.Contains([]string{"tolist", "range", "sort", "split", "concat", "keys", "values"}, e.Name) {
			return "index"
		}
	}
	return "key"
}

// elementName names an element after its collection: "option" for one of domain_validation_options.
func elementName(collection expr.Expr) string {
	switch e := collection.(type) {
	case *expr.Ref:
		return lastWord(e.Resource.Type)
	case *expr.Var:
		return singular(lastWord(e.Name))
	case *expr.Named:
		return singular(lastWord(e.Value.Name))
	case *expr.ModuleRef:
		return singular(lastWord(string(e.Module)))
	case *expr.Attr:
		return singular(lastWord(e.Name))
	case *expr.Splat:
		if len(e.Names) > 0 {
			return lastWord(e.Names[len(e.Names)-1])
		}
		return elementName(e.X)
	case *expr.Conditional:
		return elementName(e.Then)
	case *expr.For:
		if attribute, ok := e.Result.(*expr.Attr); ok {
			return lastWord(attribute.Name)
		}
		if e.Result == expr.Expr(e.Value) {
			return elementName(e.Over)
		}
	case *expr.Call:
		return resultName(e)
	}
	return "item"
}

func resultName(call *expr.Call) string {
	switch call.Name {
	case "keys":
		return "name"
	case "range":
		return "n"
	case "split":
		return "part"
	}
	if funcs.Named(call.Name).KeepsElements && len(call.Args) > 0 {
		return elementName(call.Args[0])
	}
	return "item"
}

func lastWord(name string) string {
	name = strings.ToLower(identifier(name))
	word := name[strings.LastIndexByte(name, '_')+1:]
	if word == "" || word[0] <= '9' || slices.Contains(reservedNames, word) {
		return "item"
	}
	return word
}

var pluralEndings = [][2]string{
	{"ies", "y"}, {"sses", "ss"}, {"xes", "x"}, {"ches", "ch"}, {"shes", "sh"}, {"iases", "ias"},
	{"ss", "ss"}, {"us", "us"}, {"s", ""},
}

func singular(word string) string {
	for _, ending := range pluralEndings {
		if stem, ok := strings.CutSuffix(word, ending[0]); ok && len(stem) > 1 {
			return lastWord(stem + ending[1])
		}
	}
	return word
}
