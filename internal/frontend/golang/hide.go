package golang

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// hider turns the literals that end up in a secret place into secrets.
type hider struct {
	// wanted lists the parts of each loop's element that ended up in one.
	wanted map[*expr.Symbol][]part
	// inProvider is set for a provider's settings.
	inProvider bool
	done       rewrites[question]
}

// credential matches the settings that hold one. Many providers, AWS and Kubernetes
// among them, do not flag these, since Terraform shows a provider's settings nowhere.
var credential = regexp.MustCompile(`(^|_)(secret|token|password|passphrase|jwt|credentials|(access|account|api|app|client|private|secret|service)_key)$`)

func (h *hider) isSecret(f *field) bool {
	return f.secret || h.inProvider && f.shape.kind == StringKind && credential.MatchString(f.name)
}

func (h *hider) hide(e expr.Expr, p part) expr.Expr {
	return h.done.do(question{e: e, part: p.key()}, e, func() expr.Expr { return h.hideAnew(e, p) })
}

func (h *hider) hideAnew(e expr.Expr, p part) expr.Expr {
	switch e := e.(type) {
	case *expr.Literal:
		if text, isText := KnownText(e); isUnset(e) || isText && text == "" || glue[e] {
			return e
		}
		return &expr.Secret{Value: e.Value}
	case *expr.Symbol:
		if e.Collection == nil {
			h.want(e, p)
		} else {
			hideBehind(e.Collection, p.within(anyElement))
			e.Of = *e.Collection.Expr
		}
		return e
	case *expr.Named:
		hideBehind(e.Definition, p)
		return e
	case *expr.ModuleRef:
		for name, result := range e.Results {
			if inner, ok := p.ofElement().ofMember(name); ok {
				hideBehind(result, inner)
			}
		}
		return e
	case *expr.Var:
		e.InSecret = true
		return e
	}
	_, isTemplate := e.(*expr.Template)
	hidden := trace(e, p, func(child expr.Expr, p part, how influence) expr.Expr {
		if text, isText := KnownText(child); how == steers || isTemplate && isText && isPunctuation(text) {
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
func hideBehind(d *expr.Definition, p part) {
	if d == nil || d.Hidden[p.key()] {
		return
	}
	if d.Hidden == nil {
		d.Hidden = map[string]bool{}
	}
	d.Hidden[p.key()], *d.Expr = true, new(hider).hide(*d.Expr, p)
}

func isPunctuation(text string) bool {
	return len(text) <= 3 && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

func (h *hider) want(symbol *expr.Symbol, p part) {
	if h.wanted == nil {
		h.wanted = map[*expr.Symbol][]part{}
	}
	if !slices.ContainsFunc(h.wanted[symbol], func(other part) bool { return slices.Equal(p, other) }) {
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
		collection = h.hide(collection, p.within(anyElement))
		element.Of = collection
	}
	return collection
}

// hideFields hides the secret fields of the structs in e, which has shape s.
func (h *hider) hideFields(e expr.Expr, s *shape, p part) expr.Expr {
	switch {
	case !s.holdsSensitive && (!h.inProvider || s.object() == nil):
	case s.kind == pointerKind:
		return h.hideFields(e, s.elem, p)
	case s.kind != structKind:
		return h.hideFields(e, s.elem, append(slices.Clip(p), anyElement))
	default:
		for i := range s.fields {
			f := &s.fields[i]
			if inner := append(slices.Clip(p), f.name); h.isSecret(f) {
				e = h.hide(e, inner)
			} else {
				e = h.hideFields(e, f.shape, inner)
			}
		}
	}
	return e
}

// Sensitive marks a value, and makes secrets of the literals that it is made from.
func Sensitive(e expr.Expr) expr.Expr {
	if isUnset(e) {
		return e
	}
	hidden := new(hider).hide(e, nil)
	if _, ok := hidden.(*expr.Secret); ok {
		return hidden
	}
	return Call("sensitive", hidden)
}

// Nonsensitive removes the marks from a Value. Terraform's function removes
// only the outermost, so this applies it wherever the type says that more can be.
func Nonsensitive(v any) expr.Expr {
	e := Of(v)
	if isUnset(e) {
		return e
	}
	s, _ := addressed(v)
	return reveal(e, s)
}

func reveal(e expr.Expr, s *shape) expr.Expr {
	outer := Call("nonsensitive", e)
	if s.kind <= AnyKind || s.kind > pointerKind || markedAsWhole(e) {
		return outer
	}
	return rebuild(outer, s, attr, reveal)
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
