package convert

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// code is a Go expression.
type code struct {
	text string
	t    *goType
	// plain, unless it is empty, is the same as a value of plain Go, for a parameter that takes one.
	plain string
	// sure is set on a pointer whose fields are read directly, and not as those of a block that may be absent.
	sure bool
	// member holds the value and the name, if it reads a member that has no type.
	member []string
}

// want is what is asked of an expression. The type may be nil.
type want struct {
	t *goType
	proof.Use
}

// bare is the text for a parameter of the type any, infra.Text or infra.Numeric.
func (c code) bare() string { return cmp.Or(c.plain, c.text) }

// natural is the type of an expression when nothing is asked of it.
func (p *printer) natural(e expr.Expr) *goType {
	if p.naturals[e] == nil {
		before := p.probing
		p.probing = true
		p.naturals[e] = p.expression(e, want{}).t
		p.probing = before
	}
	return p.naturals[e]
}

func (p *printer) commonOf(exprs ...expr.Expr) *goType {
	types := make([]*goType, len(exprs))
	for i, e := range exprs {
		types[i] = p.natural(e)
	}
	return common(types...)
}

// as gives e the type t.
func (p *printer) as(e expr.Expr, t *goType, u proof.Use) code {
	if t.kind == anyKind || t.kind == nullKind {
		if natural := p.natural(e); !natural.is(t) || isCollection(e) {
			return code{text: "infra.AnyOf(" + p.dynamic(e, u) + ")", t: t}
		}
	}
	switch c := p.expression(e, want{t, u}); {
	case c.t.is(t):
		return c
	case t.kind == stringKind && u.Type == cty.String && c.t.scalar():
		return code{text: "infra.ToString(" + c.text + ")", t: t}
	case t.kind == numberKind && u.Type == cty.Number && c.t.kind == stringKind && !u.Caught:
		return code{text: "infra.ToNumber(" + c.bare() + ")", t: t}
	case c.member != nil:
		return code{text: apply("tf.Get["+p.spell(t)+"]", c.member...), t: t, member: c.member}
	default:
		return code{text: "tf.As[" + p.spell(t) + "](" + c.bare() + ")", t: t}
	}
}

func isCollection(e expr.Expr) bool {
	switch e.(type) {
	case *expr.Object, *expr.Tuple:
		return true
	default:
		return false
	}
}

// dynamic writes e for a parameter of the type any, with Go's own maps and slices.
func (p *printer) dynamic(e expr.Expr, u proof.Use) string {
	switch e := e.(type) {
	case *expr.Object:
		var members []string
		for _, item := range e.Items {
			members = append(members, p.ofKey(item.Key)+strconv.Quote(item.Key)+": "+p.dynamic(item.Value, u.Member(item.Key)))
		}
		return composite("map[string]any", members)
	case *expr.Tuple:
		items, of := make([]string, len(e.Items)), "[]string"
		for i, item := range e.Items {
			if _, isText := proof.TextOf(item); !isText {
				of = "[]any"
			}
			items[i] = p.dynamic(item, u.Element())
		}
		return enclose(of+"{", items, "}")
	}
	if proof.IsNull(e) {
		return "nil"
	}
	return p.expression(e, want{Use: u}).bare()
}

// width is how long a list of arguments may be on one line.
const width = 100

// enclose puts each item on a line of its own, unless they are short or only the last has several lines.
func enclose(open string, items []string, closing string) string {
	joined, last := strings.Join(items, ", "), at(items, max(0, len(items)-1))
	first, _, several := strings.Cut(joined, "\n")
	short := len(open)+len(first) <= width
	hangs := closing == ")" && len(first) >= len(joined)-len(last) && !strings.HasPrefix(last, "//") &&
		(len(items) == 1 || (strings.HasSuffix(first, "{") || strings.HasPrefix(last, "func(")) && len(open)+len(first) <= width+width/2)
	if short && !several || hangs {
		return open + joined + closing
	}
	return open + "\n" + strings.Join(items, ",\n") + ",\n" + closing
}

func apply(function string, args ...string) string { return enclose(function+"(", args, ")") }

// composite keeps only a literal of one short member on one line.
func composite(of string, members []string) string {
	if len(members) == 0 || len(members) == 1 && len(members[0]) <= width/2 && !strings.Contains(members[0], "\n") {
		return of + "{" + strings.Join(members, "") + "}"
	}
	return of + "{\n" + strings.TrimLeft(strings.Join(members, ",\n"), "\n") + ",\n}"
}

// quote prefers a raw string where that is easier to read.
func quote(text string) string {
	unfit := func(r rune) bool { return r == '`' || !unicode.IsPrint(r) && r != '\n' && r != '\t' }
	if (strings.ContainsAny(text, `"\`) || strings.Count(text, "\n") > 1) && !strings.ContainsFunc(text, unfit) && !strings.Contains(text, marker) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
