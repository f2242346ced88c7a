package export

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// locals holds the local values of a module, each after those that it is made from.
type locals struct {
	names   names
	members []local
}

type local struct {
	name  string
	value syntax.Expr
}

func (l *locals) block() string {
	var page syntax.Page
	if len(l.members) > 0 {
		page.Block("locals", nil, func() {
			for _, member := range l.members {
				page.Attribute(member.name, member.value)
			}
		})
	}
	return page.String()
}

// writeValues writes the locals and the module results that the program has declared.
func (w *writer) writeValues() {
	for _, v := range w.config.Variables {
		if w.variables[v.Name].fallback != "" {
			w.root.locals.names.claim(v.Name)
		}
	}
	for _, v := range w.config.Values {
		if v.Addr.Kind == addrs.Local {
			w.localNames[v.Addr] = w.modules[v.Addr.Module].locals.names.claim(v.Addr.Name)
		}
	}
	for _, v := range w.config.Values {
		m := w.modules[v.Addr.Module]
		value := w.scope(m, v.Addr.String()).spell(v.Expr)
		if v.Addr.Kind == addrs.Local {
			m.locals.members = append(m.locals.members, local{w.localNames[v.Addr], value})
		} else {
			m.results.Block("output", []string{v.Addr.Name}, func() {
				m.results.Attribute("value", value)
				writeFlag(&m.results, "ephemeral", v.Ephemeral)
			})
		}
	}
}

func (s *scope) named(e *expr.Named) syntax.Expr {
	m := s.modules[e.Value.Module]
	if e.Value.Kind == addrs.Local {
		return s.local(m, s.localNames[e.Value])
	}
	if e.Value.Kind == addrs.Input {
		value, _ := s.module.reach(crossing{owner: m, source: "var." + e.Value.Name, name: e.Value.Name}, false)
		return value
	}
	c := crossing{owner: m.parent, source: "module." + m.Name, steps: e.Key.String() + "." + e.Value.Name}
	c.name = leadingName(m.Name, e.Key.String(), e.Value.Name)
	if s.module == m.parent || surelyHas(m.Repetition, e.Key) {
		value, _ := s.module.reach(c, false)
		return value
	}
	// What crosses is evaluated even where a condition would have passed over it, so it travels as a list of at most one.
	if c.spelled = s.guarded[c]; c.spelled == nil {
		guarded := new(s.writer.scope(m.parent, string(m.Addr)).ifInstance(m, e.Key, syntax.Raw(c.source+c.steps)))
		s.guarded[c], c.spelled = guarded, guarded
	}
	list, _ := s.module.reach(c, false)
	return list.Index(syntax.Raw("0"))
}

func (s *scope) local(owner *module, name string) syntax.Expr {
	value, _ := s.module.reach(crossing{owner: owner, source: "local." + name, name: name}, false)
	return value
}

// surelyHas is true only where the program spells out that there is the instance.
func surelyHas(r program.Repetition, key addrs.Key) bool {
	over, _ := r.Over()
	if call, ok := over.(*expr.Call); ok && call.Name == "toset" {
		over = call.Args[0]
	}
	switch e := over.(type) {
	case *expr.Literal:
		count, whole := addrs.KeyOf(e.Value)
		return whole && key.Index < count.Index
	case *expr.Object:
		return slices.ContainsFunc(e.Items, func(item expr.Item) bool { return item.Key == key.Text })
	case *expr.Tuple:
		return slices.ContainsFunc(e.Items, func(item expr.Expr) bool {
			literal, ok := item.(*expr.Literal)
			return ok && literal.Value.RawEquals(cty.StringVal(key.Text))
		})
	default:
		return over == nil
	}
}

// ifInstance lists a value if a module has an instance. It does not ask the module, which would depend on all that is in it.
func (s *scope) ifInstance(m *module, key addrs.Key, value syntax.Expr) syntax.Expr {
	literal := syntax.Value(key.Value())
	if m.Count != nil {
		return syntax.For{Names: "_", Over: syntax.List(literal), Result: value, If: new(syntax.Binary(">", s.spell(m.Count), literal))}.Expr()
	}
	name := s.freeName("key")
	return syntax.For{Names: name + ", _", Over: s.spell(m.ForEach), Result: value, If: new(syntax.Binary("==", syntax.Raw(name), literal))}.Expr()
}

func (s *scope) wholeModule(e *expr.ModuleRef) syntax.Expr {
	m := s.modules[e.Module]
	whole, _ := s.module.reach(crossing{owner: m.parent, source: "module." + m.Name, name: leadingName(m.Name)}, false)
	if !slices.ContainsFunc(s.checks[m.Module], func(c *program.Check) bool { return c.Fatal }) {
		return whole
	}
	// An assertion is an output too, but no part of the result.
	key, instance := s.freeName("key"), s.freeName("instance")
	var members []syntax.Member
	for _, name := range slices.Sorted(maps.Keys(e.Results)) {
		members = append(members, syntax.Member{Key: syntax.Key(name), Value: syntax.Raw(instance).Attr(name)})
	}
	loop := syntax.For{Names: instance, Over: whole, Result: syntax.Object(members...)}
	if m.ForEach != nil {
		loop.Names, loop.ResultKey = key+", "+instance, new(syntax.Raw(key))
	}
	return loop.Expr()
}

var elementNames = map[expr.Role]string{expr.EachKey: "key", expr.EachValue: "element", expr.CountIndex: "index"}

// element spells the key, the element or the index of a module's instance, which the module block passes in.
func (s *scope) element(symbol *expr.Symbol) syntax.Expr {
	m := s.modules[symbol.Module]
	c := crossing{owner: m.parent, source: fixedSymbols[symbol.Role], name: leadingName(m.Name, elementNames[symbol.Role]), instanceOf: m}
	value, _ := s.module.reach(c, false)
	return value
}
