package golang

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/corbel-iac/corbel/internal/frontend/golang/flow"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// hider turns the literals that end up in a secret place into secrets.
type hider struct {
	// wanted lists the parts of each loop's element that ended up in one.
	wanted map[*expr.Symbol][]flow.Part
	// inProvider is set for a provider's settings.
	inProvider bool
	done       govalue.Rewrites[question]
}

func (h *hider) isSecret(f *govalue.Field) bool {
	holdsText := f.Shape.Kind == govalue.StringKind || f.Shape.Kind == govalue.MapKind && f.Shape.Elem.Kind == govalue.StringKind
	return f.Secret || h.inProvider && holdsText && schema.NamesCredential(f.Name)
}

var urlWithPassword = regexp.MustCompile(`://[^/@\s:]*:[^/@\s]+@`)

// holdsLogin reports whether a provider's setting is a URL with a password in it.
func (h *hider) holdsLogin(e expr.Expr) bool {
	text, _ := govalue.KnownText(e)
	return h.inProvider && urlWithPassword.MatchString(text)
}

func (h *hider) hide(e expr.Expr, p flow.Part) expr.Expr {
	return h.done.Do(question{e: e, part: p.Key()}, e, func() expr.Expr { return h.hideAnew(e, p) })
}

func (h *hider) hideAnew(e expr.Expr, p flow.Part) expr.Expr {
	switch e := e.(type) {
	case *expr.Literal:
		if text, isText := govalue.KnownText(e); e.Value.IsNull() || isText && text == "" || govalue.Glue[e] {
			return e
		}
		return &expr.Secret{Value: e.Value}
	case *expr.Symbol:
		if e.Collection == nil {
			h.want(e, p)
		} else {
			hideBehind(e.Collection, p.Within(flow.AnyElement))
			e.Of = *e.Collection.Expr
		}
		return e
	case *expr.Named:
		hideBehind(e.Definition, p)
		return e
	case *expr.ModuleRef:
		for name, result := range e.Results {
			if inner, ok := p.OfElement().OfMember(name); ok {
				hideBehind(result, inner)
			}
		}
		return e
	case *expr.Var:
		e.InSecret = true
		return e
	}
	_, isTemplate := e.(*expr.Template)
	hidden := flow.Trace(e, p, func(child expr.Expr, p flow.Part, how flow.Influence) expr.Expr {
		if text, isText := govalue.KnownText(child); how == flow.Steers || isTemplate && isText && isPunctuation(text) {
			return child
		}
		return h.hide(child, p)
	})
	if loop, ok := hidden.(*expr.For); ok && h.wanted[loop.Value] != nil {
		changed := *loop
		changed.Over = h.hideElements(loop.Over, loop.Value)
		return &changed
	}
	return hidden
}

// hideBehind hides a part of a named value, for all that read it.
func hideBehind(d *expr.Definition, p flow.Part) {
	if d == nil || d.Hidden[p.Key()] {
		return
	}
	if d.Hidden == nil {
		d.Hidden = map[string]bool{}
	}
	d.Hidden[p.Key()], *d.Expr = true, new(hider).hide(*d.Expr, p)
}

func isPunctuation(text string) bool {
	return len(text) <= 3 && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

func (h *hider) want(symbol *expr.Symbol, p flow.Part) {
	if h.wanted == nil {
		h.wanted = map[*expr.Symbol][]flow.Part{}
	}
	if !slices.ContainsFunc(h.wanted[symbol], func(other flow.Part) bool { return slices.Equal(p, other) }) {
		h.wanted[symbol] = append(h.wanted[symbol], p)
	}
}

// hideElements hides, in the collection that element ranges over, what was wanted of element.
func (h *hider) hideElements(collection expr.Expr, element *expr.Symbol) expr.Expr {
	wanted := h.wanted[element]
	if h.done == nil { // What is remembered does not ask again.
		delete(h.wanted, element)
	}
	for _, p := range wanted {
		collection = h.hide(collection, p.Within(flow.AnyElement))
		element.Of = collection
	}
	return collection
}

// hideFields hides the secret fields of the structs in e, which has shape s.
func (h *hider) hideFields(e expr.Expr, s *govalue.Shape, p flow.Part) expr.Expr {
	switch {
	case !s.HoldsSensitive && (!h.inProvider || s.Object() == nil):
	case s.Kind == govalue.PointerKind:
		return h.hideFields(e, s.Elem, p)
	case s.Kind != govalue.StructKind:
		return h.hideFields(e, s.Elem, append(slices.Clip(p), flow.AnyElement))
	default:
		for i := range s.Fields {
			f := &s.Fields[i]
			if inner := append(slices.Clip(p), f.Name); h.isSecret(f) {
				e = h.hide(e, inner)
			} else {
				e = h.hideFields(e, f.Shape, inner)
			}
		}
	}
	return e
}

// Sensitive marks a value, and makes secrets of the literals that it is made from.
func Sensitive(e expr.Expr) expr.Expr {
	if govalue.IsUnset(e) {
		return e
	}
	hidden := new(hider).hide(e, nil)
	if _, ok := hidden.(*expr.Secret); ok {
		return hidden
	}
	return govalue.Call("sensitive", hidden)
}

// Nonsensitive removes the marks from a Value. Terraform's function removes
// only the outermost, so this applies it wherever the type says that more can be.
func Nonsensitive(v any) expr.Expr {
	e := govalue.Of(v)
	if govalue.IsUnset(e) {
		return e
	}
	s, _ := govalue.Addressed(v)
	return reveal(e, s)
}

func reveal(e expr.Expr, s *govalue.Shape) expr.Expr {
	outer := govalue.Call("nonsensitive", e)
	if s.Kind <= govalue.AnyKind || s.Kind > govalue.PointerKind || markedAsWhole(e) {
		return outer
	}
	return govalue.Rebuild(outer, s, govalue.Attr, reveal)
}

func markedAsWhole(e expr.Expr) bool {
	switch e := e.(type) {
	case *expr.Var:
		return true
	case *expr.Attr:
		return e.Traits.Sensitive && !e.Traits.HoldsSensitive
	default:
		return false
	}
}
