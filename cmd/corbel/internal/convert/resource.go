package convert

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// instances is the type of what declares an instance of the type t, or several.
func instances(t *goType, r program.Repetition) *goType {
	switch r.KeyKind() {
	case addrs.IntKeyKind:
		return listOf(t)
	case addrs.StringKeyKind:
		return mapOf(t)
	default:
		return pointerTo(t)
	}
}

// repetition writes the collection or the count, and lists the parameters of the callback. A long one gets a variable, so
// that the declaration's first line can be read.
func (p *printer) repetition(r program.Repetition) (over string, parameters []parameter) {
	if over, parameters = p.repeatedOver(r); len(over) <= width*2/5 && !strings.Contains(over, "\n") {
		return over, parameters
	}
	name := p.taken.claim(p.variables[p.unit] + map[bool]string{true: "Count", false: "Each"}[r.Count != nil])
	p.before = name + " := " + over + "\n"
	return name, parameters
}

func (p *printer) repeatedOver(r program.Repetition) (over string, parameters []parameter) {
	if r.Count != nil {
		return p.argument("count", r.Count, numberType, proof.Converted(cty.Number)).bare(), []parameter{{expr.CountIndex, "i", numberType}}
	}
	t := p.natural(r.ForEach)
	keys := argumentsOf(r.ForEach, "toset", 1)
	switch {
	case keys != nil:
		over, t = apply("infra.KeySet", p.argument("for_each", keys[0], listOf(stringType), proof.Iterated()).text), mapOf(stringType)
	case p.forms.Of(r.ForEach).Kind == proof.Set:
		over, t = apply("infra.KeySet", p.argument("for_each", r.ForEach, listOf(stringType), proof.Use{}).text), mapOf(stringType)
	default:
		if t.kind == listKind {
			t = mapOf(t.element)
		} else if t.kind != mapKind {
			t = mapOf(anyType)
		}
		over = p.argument("for_each", r.ForEach, t, proof.Use{}).text
	}
	name := "value"
	if t.element.structure != nil {
		name = t.element.noun()
	}
	return over, []parameter{{expr.EachKey, "key", stringType}, {expr.EachValue, name, t.element}}
}

// declaration writes a call whose last arguments are options. Unlike other calls, it starts on one line.
func declaration(function string, args, options []string) string {
	text := function + "(" + strings.Join(args, ", ")
	if joined := strings.Join(options, ", "); len(joined) > width || joined != "" && len(text)-strings.LastIndex(text, "\n")+len(joined) > width+width/5 ||
		len(options) > 1 && strings.Contains(joined, "\n") {
		return text + ",\n" + strings.Join(options, ",\n") + ",\n)"
	}
	return strings.Join(append([]string{text}, options...), ", ") + ")"
}

var declarers = map[addrs.Mode]map[addrs.KeyKind]string{
	addrs.Managed:   {addrs.NoKeyKind: "Add", addrs.IntKeyKind: "Count", addrs.StringKeyKind: "ForEach"},
	addrs.Data:      {addrs.NoKeyKind: "Read", addrs.IntKeyKind: "ReadCount", addrs.StringKeyKind: "ReadEach"},
	addrs.Ephemeral: {addrs.NoKeyKind: "Open", addrs.IntKeyKind: "OpenCount", addrs.StringKeyKind: "OpenEach"},
}

func (p *printer) resource(r *program.Resource) code {
	t, block := p.structOf(r), p.schemas[proof.KeyOf(r)]
	switch {
	case r.Provisioners != nil:
		return p.refuse("Go has no provisioners")
	case r.Enabled != nil:
		return p.refuse("Go has no lifecycle.enabled")
	case r.Addr.Type == "terraform_remote_state":
		return p.refuse("it reads a backend that HCL describes")
	case t == nil:
		return p.refuse("the bindings have no struct for it")
	}
	write := func() []code { return []code{{text: p.body(block.Resolve(r.Body), t, block, ""), t: t}} }
	args := []string{"s", strconv.Quote(r.Addr.Name)}
	p.forEach = r.ForEach
	if r.Repeats() {
		over, parameters := p.repetition(r.Repetition)
		callback, _ := p.callback(parameters, write)
		args = append(args, over, callback)
	} else {
		args = append(args, write()[0].text)
	}
	var options []string
	if name := p.unit.providers()[""]; strings.Contains(name, ".") {
		options = append(options, "infra.Using("+p.providerHandle(name)+")")
	}
	options = slices.Concat(options, p.dependsOn(r.DependsOn), p.lifecycle(r, t))
	return code{text: declaration("infra."+declarers[r.Addr.Mode][r.KeyKind()], args, options), t: instances(t, r.Repetition), sure: true}
}

// providerHandle writes the configuration that the module has a name for.
func (p *printer) providerHandle(name string) string {
	if handle, ok := p.handles[p.byAddress["provider."+name]]; ok {
		return handle.text
	}
	if local, alias, aliased := strings.Cut(name, "."); aliased && p.isRoot() {
		return fmt.Sprintf("tf.Provider[%s.Provider](s, %q)", p.packageOf(p.source().Names[local]).name, alias)
	}
	if !p.isRoot() && slices.Contains(p.source().Aliases, name) {
		return "in." + providerField(name)
	}
	return p.refuse("Go has no handle on the provider %s", name).text
}

func providerField(alias string) string { return "Provider" + exported(alias) }

func (p *printer) dependsOn(dependencies []program.Dependency) []string {
	var targets []string
	for _, e := range dependedOn(dependencies) {
		target := p.target(e)
		handle, declared := p.handles[target]
		switch _, isValue := e.(*expr.Named); {
		case isValue:
			p.refuse("Go's DependsOn cannot name %s", new(proof.Speller).Spell(e))
		case declared && handle.t != nil && (handle.t.structure == nil || len(handle.t.fields()) > 0):
			targets = append(targets, handle.text)
		default:
			targets = append(targets, p.byName(e, anyType).text)
		}
	}
	if targets == nil {
		return nil
	}
	return []string{apply("infra.DependsOn", targets...)}
}

func (p *printer) lifecycle(r *program.Resource, t *goType) (options []string) {
	l := r.Lifecycle
	for i, set := range []bool{l.CreateBeforeDestroy, l.PreventDestroy, l.IgnoreAllChanges} {
		if set {
			options = append(options, "infra."+[]string{"CreateBeforeDestroy", "PreventDestroy", "IgnoreAllChanges"}[i]+"()")
		}
	}
	self := []parameter{{expr.Self, "self", pointerTo(t)}}
	if l.IgnoreChanges != nil {
		options = append(options, "infra.IgnoreChanges("+p.fieldsOf(self, func() (fields []string) {
			for _, path := range l.IgnoreChanges {
				if f, _ := t.field(path[0].(cty.GetAttrStep).Name); f.readOnly {
					p.refuse("it ignores changes to %s, which only the provider sets", f.wire)
				}
				fields = append(fields, p.path(p.symbols[expr.Self], path))
			}
			return fields
		})+")")
	}
	options = append(options, p.triggers(r)...)
	for _, condition := range l.Preconditions {
		options = append(options, apply("infra.Precondition", p.holds(condition), p.message(condition)))
	}
	for _, condition := range l.Postconditions {
		holds, _ := p.callback(self, func() []code { return []code{{text: p.holds(condition), t: boolType}} })
		options = append(options, "infra.Postcondition("+holds+", "+p.message(condition)+")")
	}
	return options
}

func (p *printer) holds(c program.Condition) string {
	return p.argument("lifecycle", c.Holds, boolType, proof.Converted(cty.Bool)).text
}

func (p *printer) message(c program.Condition) string {
	return p.argument("lifecycle", c.Message, stringType, proof.Converted(cty.String)).bare()
}

var fieldsType = &goType{kind: structKind, structure: &structure{pkg: "infra", name: "Fields"}}

func (p *printer) fieldsOf(parameters []parameter, fields func() []string) string {
	text, _ := p.callback(parameters, func() []code { return []code{{text: enclose("infra.Fields{", fields(), "}"), t: fieldsType}} })
	return text
}

func (p *printer) triggers(r *program.Resource) (options []string) {
	var shared []string
	for _, trigger := range r.Lifecycle.ReplaceTriggeredBy {
		handle, declared := p.handles[p.target(&expr.Ref{Resource: trigger.Target.Resource.Declaration()})]
		switch symbol, _ := trigger.Key.(*expr.Symbol); {
		case !declared:
			p.refuse("its replace_triggered_by names %s, which is not in Go", trigger.Target)
		case symbol != nil && handle.t.structure == nil:
			function, key := "infra.Lookup", parameter{symbol.Role, "key", stringType}
			if symbol.Role == expr.CountIndex {
				function, key = "infra.Index", parameter{symbol.Role, "i", numberType}
			}
			options = append(options, "infra.ReplaceEachTriggeredBy("+p.fieldsOf([]parameter{key}, func() []string {
				return []string{p.path(code{text: apply(function, handle.text, p.symbols[symbol.Role].text), t: handle.t.element}, trigger.Path)}
			})+")")
		case trigger.Key != nil:
			p.refuse("Go's triggers pick an instance only by the resource's own key")
		case trigger.Target.Key != addrs.NoKey:
			shared = append(shared, p.path(handle, append(cty.IndexPath(trigger.Target.Key.Value()), trigger.Path...)))
		default:
			shared = append(shared, p.path(handle, trigger.Path))
		}
	}
	if shared != nil {
		options = append(options, apply("infra.ReplaceTriggeredBy", shared...))
	}
	return options
}

// path names a part of a handle, for an option.
func (p *printer) path(c code, path cty.Path) string {
	for i := 0; i < len(path); i++ {
		var s step
		switch own := path[i].(type) {
		case cty.GetAttrStep:
			s.key = stringLiteral(own.Name)
		case cty.IndexStep:
			s.key = &expr.Literal{Value: own.Key}
		}
		name, named := s.name()
		position, numbered := s.position()
		switch {
		case c.t.structure != nil:
			f, ok := c.t.field(name)
			if c = (code{text: c.text + "." + f.name, t: f.t}); !ok || f.asList && i+2 == len(path) {
				return p.refuse("Go has no field for a part that its lifecycle names").text
			} else if f.asList {
				i++
			}
		case named && (c.t.kind == mapKind || c.t.kind == anyKind):
			c = code{text: c.text + ".Get(" + strconv.Quote(name) + ")", t: c.t.after(s)}
		case numbered && (c.t.kind == listKind || c.t.kind == anyKind):
			c = code{text: fmt.Sprintf("%s.At(%d)", c.text, position), t: c.t.after(s)}
		default:
			return p.refuse("Go has no field for a part that its lifecycle names").text
		}
	}
	return c.text
}
