package convert

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// reference writes a leaf that is not a literal.
func (p *printer) reference(e expr.Expr) code {
	switch e := e.(type) {
	case *expr.Context:
		if !strings.HasPrefix(e.Name, "path.") {
			return textCode("s.Workspace()")
		} else if e.Name == "path.module" && !p.isRoot() {
			return textCode(dirConstant)
		}
		return textCode(quote(e.Value))
	case *expr.Applying:
		return code{text: "infra.Applying(s)", t: boolType}
	case *expr.Var:
		if s := p.secretIn(e); s != nil {
			return p.secret(e.Name, s)
		}
	case *expr.Symbol:
		if bound, ok := p.symbols[p.symbolKey(e)]; ok {
			return bound
		}
		return p.refuse("Go's options cannot use %s", new(proof.Speller).Spell(e))
	}
	target := p.target(e)
	if target == nil {
		return p.refuse("Go has no form of %s", new(proof.Speller).Spell(e))
	}
	handle, declared := p.handles[target]
	switch named, isNamed := e.(*expr.Named); {
	case target.call != nil && isNamed:
		return p.moduleOutput(named, handle, declared)
	case declared && (target.call == nil || target.call.Repeats() || p.directoryOf(target.call).kept != ""):
		return handle
	case declared && handle.t != nil: // The whole of a module depends on more than its outputs do.
		return p.byName(e, handle.t)
	case target.resource != nil && p.structOf(target.resource) != nil:
		return p.byName(e, instances(p.structOf(target.resource), target.resource.Repetition))
	default:
		if target.kind == "local" {
			p.giveName(target)
		}
		return p.byName(e, p.guess(e, want{}))
	}
}

func (p *printer) secret(name string, s *secret) code {
	p.moved[name] = s.value
	text := "tf.Secret(s, " + quote(name) + ")"
	if !s.marked {
		text = "infra.Nonsensitive(" + text + ")"
	}
	return code{text: text, t: stringType}
}

// symbolKey is the same for all the uses of each.key and the like, which the loader gives a node each.
func (p *printer) symbolKey(e *expr.Symbol) any {
	if e.Role == expr.LoopKey || e.Role == expr.LoopValue {
		return e
	}
	return e.Role
}

// byName refers to what HCL declares, or to what Go declares later.
func (p *printer) byName(e expr.Expr, t *goType) code {
	_, isResource := e.(*expr.Ref)
	return code{text: fmt.Sprintf("tf.Ref[%s](s, %s)", p.spell(t), quote(new(proof.Speller).Spell(e))), t: t, sure: isResource}
}

func (p *printer) moduleOutput(e *expr.Named, handle code, declared bool) code {
	if declared && handle.t != nil {
		instance := handle
		switch e.Key.Kind {
		case addrs.IntKeyKind:
			instance = code{text: fmt.Sprintf("%s.At(%d)", handle.text, e.Key.Index), t: handle.t.element}
		case addrs.StringKeyKind:
			instance = code{text: handle.text + ".Get(" + strconv.Quote(e.Key.Text) + ")", t: handle.t.element}
		}
		if instance.t.structure != nil {
			if f, ok := instance.t.field(e.Value.Name); ok {
				return code{text: instance.text + "." + f.name, t: f.t, sure: f.always}
			}
		}
	}
	return p.byName(e, p.guess(e, want{}))
}

// behind is what the Go front end sees of e: it looks through the locals that are only Go variables.
func (p *printer) behind(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Named:
		if local := p.target(e); local != nil && local.kind == "local" && !local.named && local.kept == "" {
			return p.behind(local.value.Expr)
		}
	case *expr.Symbol:
		if element := p.guarded[e]; element != nil {
			return p.behind(element)
		}
	case *expr.Attr:
		return p.picked(e, e.X, stringLiteral(e.Name))
	case *expr.Index:
		return p.picked(e, e.X, p.behind(e.Key))
	}
	return e
}

func (p *printer) picked(e, collection, key expr.Expr) expr.Expr {
	if member := proof.Pick(p.behind(collection), key); member != nil && proof.Constant(p.behind(collection)) {
		return member
	}
	return e
}

// isLiteral reports whether Go sees a literal, and so decides at once what HCL leaves in the graph.
func (p *printer) isLiteral(e expr.Expr) bool {
	switch e := p.behind(e).(type) {
	case *expr.Literal, *expr.Context:
		return true
	case *expr.Template:
		for _, part := range e.Parts {
			if !p.isLiteral(part) {
				return false
			}
		}
		return true
	default:
		return false
	}
}

// giveName keeps a local in the graph.
func (p *printer) giveName(local *unit) {
	if !local.named {
		local.named, p.changed = true, true
	}
}

// verbatim writes e as HCL, with its references as arguments.
func (p *printer) verbatim(e expr.Expr, t *goType) code {
	var args []string
	places := map[string]int{}
	speller := &proof.Speller{}
	speller.Instead = func(e expr.Expr) string {
		var arg string
		switch e := e.(type) {
		case *expr.Symbol:
			if speller.Bound[e] != "" {
				return ""
			}
			arg = p.reference(e).text
		case *expr.Ref, *expr.Var, *expr.Named, *expr.ModuleRef, *expr.Context, *expr.Applying:
			arg = p.reference(e).bare()
		case *expr.Call:
			if e.Provider == nil {
				return ""
			}
			arg = p.call(e, want{}).text
		default:
			return ""
		}
		if places[arg] == 0 {
			args = append(args, arg)
			places[arg] = len(args)
		}
		return "_" + strconv.Itoa(places[arg])
	}
	text := quote(speller.Spell(e))
	return code{text: apply("tf.Expr["+p.spell(t)+"]", append([]string{text}, args...)...), t: t}
}
