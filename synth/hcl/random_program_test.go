package hcl_test

import (
	"fmt"
	"slices"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/providers/null"
	"github.com/corbel-iac/corbel/providers/terraform"
)

const (
	randomSteps = 24
	randomDepth = 3
)

// author declares what a generator's values go into.
type author struct {
	*generator
	root    *infra.Scope
	modules []*randomModule
	// declared holds what DependsOn can name.
	declared  []any
	providers []infra.Provider
	names     int
	// nesting counts the repeated modules around the one that is being filled.
	nesting int
}

type randomModule struct {
	scope  *infra.Scope
	parent *randomModule
	// closed tells that something depends on the whole module, so that adding to it could make a cycle.
	closed   bool
	triggers []any
}

func (m *randomModule) isClosed() bool { return m != nil && (m.closed || m.parent.isClosed()) }

// randomProgram gives the same program for a seed each time it runs.
func randomProgram(seed uint64) func(*infra.Scope) {
	return func(s *infra.Scope) { writeRandomProgram(s, newGenerator(seed)) }
}

func writeRandomProgram(s *infra.Scope, g *generator) {
	a := &author{generator: g, root: s, modules: []*randomModule{{scope: s}}}
	a.variables()
	a.environment()
	if a.IntN(2) == 0 {
		a.providers = append(a.providers, infra.Configure(s, rec.Provider{Host: infra.Sensitive(a.secret())}))
	}
	a.depth = randomDepth
	for range randomSteps {
		pick(g, a.module, a.module, a.alias, a.object, a.object, a.objects, a.objects, a.data, a.data, a.counted, a.lookups, a.output, a.checks, a.revised, a.repeated, a.local)()
	}
	a.exportAll()
	// What each resource gives to others is compared as well, and has to cross the modules for it.
	for _, source := range slices.Concat(a.text.sources, a.maybe.sources) {
		infra.Export(s, a.name(), source.value)
	}
}

func (a *author) name() string {
	a.names++
	return fmt.Sprintf(pick(a.generator, "n%d", "N-%d", "_%d", "für%d", "this_%d"), a.names)
}

func variable[V infra.Value](a *author, k *kind[V]) {
	for _, sensitive := range []bool{false, a.IntN(3) == 0} {
		k.bind(infra.Variable(a.root, a.name(), infra.Var[V]{Default: k.literal(), Description: a.awkward(), Sensitive: sensitive}))
	}
}

func (a *author) variables() {
	variable(a, &a.text)
	variable(a, &a.number)
	variable(a, &a.flag)
	variable(a, &a.texts)
	variable(a, &a.numbers)
	variable(a, &a.tags)
	variable(a, &a.rules)
	a.maybe.bind(infra.Variable(a.root, a.name(), infra.Var[infra.String]{Optional: true}))
	a.text.bind(infra.Variable(a.root, a.name(), infra.Var[infra.String]{Default: infra.Sensitive(a.secret())}))
}

// place picks a module to declare something in, and perhaps a provider and a dependency for it.
func (a *author) place() (m *randomModule, using, dependsOn infra.Option) {
	if len(a.providers) > 0 && a.IntN(2) == 0 {
		using = infra.Using(pick(a.generator, a.providers...))
	}
	switch turn := a.IntN(8); {
	case turn == 0 && len(a.modules) > 1:
		whole := pick(a.generator, a.modules[1:]...)
		whole.closed, dependsOn = true, infra.DependsOn(whole.scope)
	case turn < 3 && len(a.declared) > 0:
		dependsOn = infra.DependsOn(pick(a.generator, a.declared...), pick(a.generator, a.declared...))
	}
	return pick(a.generator, slices.DeleteFunc(slices.Clone(a.modules), (*randomModule).isClosed)...), using, dependsOn
}

func (a *author) module() {
	parent, using, dependsOn := a.place()
	a.modules = append(a.modules, &randomModule{scope: parent.scope.Module(a.name(), using, dependsOn), parent: parent})
}

// planned makes a value that OpenTofu needs while it plans.
func planned[V infra.Value](g *generator, make func() V) V {
	g.early = !g.rounds
	defer func() { g.early = false }()
	return infra.Nonsensitive(make())
}

func (a *author) alias() {
	host := planned(a.generator, func() infra.String { return infra.MD5(a.text.next()) })
	a.providers = append(a.providers, infra.Alias(a.root, a.name(), rec.Provider{Host: host}))
}

func sometimes[V any](g *generator, make func() V) (value V) {
	if g.IntN(2) == 0 {
		return make()
	}
	return value
}

func (a *author) objectBody() rec.Object {
	g := a.generator
	settings := func() *rec.Object_Settings {
		return infra.When(g.flag.next(), &rec.Object_Settings{Mode: g.maybe.next(), Pin: sometimes(g, g.secret)})
	}
	return rec.Object{
		Name: infra.Str(fmt.Sprint("o", a.names)), Value: sometimes(g, g.maybe.next), Tags: sometimes(g, g.tags.next),
		Secret: sometimes(g, pick(g, g.secret, g.text.next)), Token: sometimes(g, g.secret),
		Rule: sometimes(g, g.rules.next), Settings: sometimes(g, settings),
		Label: sometimes(g, func() infra.List[rec.Object_Label] {
			return infra.Transform(infra.Distinct(g.texts.next()), func(text infra.String) rec.Object_Label { return rec.Object_Label{Text: text} })
		}),
		Timeouts: sometimes(g, func() *rec.Object_Timeouts {
			return infra.When(planned(g, g.flag.next), &rec.Object_Timeouts{Create: infra.Str("1m")})
		}),
	}
}

func (a *author) lifecycle(m *randomModule) infra.ResourceOption {
	switch a.IntN(8) {
	case 0:
		return infra.CreateBeforeDestroy()
	case 1:
		return infra.IgnoreChanges(func(self *rec.Object) infra.Fields { return infra.Fields{self.Key, self.Tags.Get(a.awkward())} })
	case 2:
		return infra.Precondition(infra.AtLeast(infra.Length(pick(a.generator, a.text.sources...).value), 0), a.awkward()+".")
	case 3:
		return infra.Postcondition(func(self *rec.Object) infra.Bool { return infra.Or(infra.StartsWith(self.ID, "o"), a.flag.next()) }, "No.")
	case 4:
		if len(m.triggers) > 0 {
			return infra.ReplaceTriggeredBy(pick(a.generator, m.triggers...))
		}
	}
	return nil
}

func (a *author) object() {
	m, using, dependsOn := a.place()
	o := infra.Add(m.scope, a.name(), a.objectBody(), using, dependsOn, a.lifecycle(m))
	a.declared, m.triggers = append(a.declared, o), append(m.triggers, o, o.ID)
	a.text.offer(o.Password, o.Host, o.ID, o.Output)
	a.maybe.offer(o.Value, o.Secret, o.Settings.Mode, o.Settings.Pin, o.Timeouts.Create)
	a.flag.offer(infra.Present(o.Settings))
	a.tags.offer(infra.If(infra.IsNull(o.Tags), infra.StrMap(map[string]string{"no": "tags"}), o.Tags))
	a.texts.offer(infra.Transform(o.Label, func(label rec.Object_Label) infra.String { return label.Text }))
	a.rules.offer(o.Rule)
	a.dynamic.offer(infra.AnyOf(o.Settings), infra.AnyOf(o))
}

func (a *author) objects() {
	m, using, dependsOn := a.place()
	write := func(key, value infra.String) rec.Object {
		defer a.text.bind(key)()
		defer a.text.bind(value)()
		return a.objectBody()
	}
	objects := infra.ForEach(m.scope, a.name(), planned(a.generator, a.tags.next), write, using, dependsOn, a.lifecycle(m))
	a.declared = append(a.declared, objects)
	a.tags.offer(infra.TransformMap(objects, func(_ infra.String, o rec.Object) infra.String { return pick(a.generator, o.Output, o.Password) }))
	a.texts.offer(infra.Keys(objects))
	if a.IntN(3) == 0 {
		other, _, dependsOn := a.place()
		infra.ForEach(other.scope, a.name(), objects, func(_ infra.String, o rec.Object) terraform.Data {
			return terraform.Data{Input: infra.AnyOf(pick(a.generator, o.ID, o.Value, o.Password))}
		}, dependsOn)
	}
}

func (a *author) counted() {
	m, _, dependsOn := a.place()
	resources := infra.Count(m.scope, a.name(), planned(a.generator, func() infra.Number { return a.below(3) }), func(i infra.Number) null.Resource {
		return null.Resource{Triggers: given(&a.number, &a.tags)(i)}
	}, dependsOn)
	a.declared = append(a.declared, resources)
	a.texts.offer(infra.Transform(resources, func(r null.Resource) infra.String { return r.ID }))
	a.text.offer(infra.Try(resources.At(1).ID, infra.Str("none")))
	a.number.offer(infra.Len(resources))
}

// data keeps values in terraform_data, whose state holds their exact types as well.
func (a *author) data() {
	m, _, dependsOn := a.place()
	text := a.text.next()
	input := map[string]any{"text": text, "number": a.number.next(), "flag": a.flag.next(), "list": a.texts.next(), "any": a.dynamic.next()}
	data := infra.Add(m.scope, a.name(), terraform.Data{Input: infra.AnyOf(input), TriggersReplace: a.dynamic.next()}, dependsOn)
	a.declared = append(a.declared, data)
	a.text.offer(infra.As[infra.String](data.Output.Get("text")), infra.As[infra.String](data.Input.Get("text")))
	a.number.offer(infra.As[infra.Number](data.Output.Get("number")))
	a.flag.offer(infra.As[infra.Bool](data.Output.Get("flag")))
	a.texts.offer(infra.As[infra.List[infra.String]](data.Output.Get("list")))
	a.dynamic.offer(data.Output)
}

// lookups find nothing, so their results do not depend on when they are read.
func (a *author) lookups() {
	m, using, dependsOn := a.place()
	write := func(name infra.String) rec.DataLookup {
		return rec.DataLookup{Name: infra.MD5(given(&a.text, &a.text)(name))}
	}
	name := func(lookup rec.DataLookup) infra.String { return lookup.Name }
	switch a.IntN(3) {
	case 0:
		lookup := infra.Read(m.scope, a.name(), write(infra.Str("one")), using, dependsOn)
		a.declared = append(a.declared, lookup)
		a.text.offer(lookup.Name)
		a.flag.offer(lookup.Found)
	case 1:
		keys := infra.KeySet(planned(a.generator, a.texts.next))
		lookups := infra.ReadEach(m.scope, a.name(), keys, func(key, _ infra.String) rec.DataLookup { return write(key) }, using, dependsOn)
		a.texts.offer(infra.Transform(infra.Values(lookups), name))
	default:
		lookups := infra.ReadCount(m.scope, a.name(), 2, func(i infra.Number) rec.DataLookup { return write(infra.ToString(i)) }, using, dependsOn)
		a.texts.offer(infra.Transform(lookups, name))
	}
}

func (a *author) output() {
	infra.Export(a.root, a.name(), infra.AnyOf([]any{a.dynamic.next(), a.numbers.next()}), infra.Description(a.awkward()))
}
