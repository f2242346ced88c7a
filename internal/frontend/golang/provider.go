package golang

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// tagFormat is the version of the bindings' tags that this release reads.
const tagFormat = "v1"

type requirement struct {
	program.Requirement
	// overrides replace the constraints of the bindings.
	overrides []program.Constraint
	// fallbacks are the resources that use the default configuration for want of another.
	fallbacks []*program.Resource
}

type providerKey struct {
	requirement *program.Requirement
	alias       string
}

// require notes that the program uses the provider whose struct has the shape.
func (p *Program) require(s *govalue.Shape, pos diag.Pos) *requirement {
	if known := p.bindings[s]; known != nil {
		return known
	}
	tag, where := s.Mark.Tag, "the bindings in "+s.Typ.PkgPath()
	source, err := addrs.ParseSource(tag.Get("source"))
	if err != nil || tag.Get("corbel") != tagFormat {
		p.report(diag.Errorf(pos, "%s are not in the format %s, which this version of Corbel reads", where, tagFormat).
			Mend("Upgrade Corbel, or generate them again with corbel gen."))
	}
	r := p.requirements[source.Type]
	if r != nil && r.BindingsVersion == "" { // HCL has asked for it first.
		r.BindingsVersion = tag.Get("version")
	}
	switch {
	case r == nil:
		r = &requirement{Requirement: program.Requirement{Source: source, BindingsVersion: tag.Get("version")}}
		p.requirements[source.Type] = r
		p.config.Requirements = append(p.config.Requirements, &r.Requirement)
	case r.Source.Matches(source):
		r.Source.Host = cmp.Or(r.Source.Host, source.Host)
	default:
		p.report(diag.Errorf(pos, "the providers %s and %s have the same name", r.Source, source).
			Mend("A program can use only one of them. Put the other in a stack of its own."))
	}
	if text := tag.Get("constraint"); text != "" {
		r.Constraints = append(r.Constraints, program.Constraint{Text: text, Origin: where, Pos: pos})
	}
	p.bindings[s] = r
	return r
}

// RequireVersion replaces the constraint that a provider's bindings have.
func (s *Scope) RequireVersion(provider reflect.Type, constraint string) {
	pos := s.declare("a version constraint")
	if of := s.program.usable(provider, pos); of != nil {
		r := s.program.require(of, pos)
		r.overrides = append(r.overrides, program.Constraint{Text: constraint, Origin: "the program", Pos: pos})
	}
}

// usable returns the shape of a struct that can be declared, or else nil.
func (p *Program) usable(t reflect.Type, pos diag.Pos) *govalue.Shape {
	s := govalue.ShapeOf(t)
	switch {
	case s.Kind == govalue.PointerKind:
		p.report(diag.Errorf(pos, "%s is a pointer", t).Mend("Pass the struct itself, without &."))
	case s.Problem != "":
		p.report(diag.Errorf(pos, "%s", s.Problem).Mend("Use the struct that corbel gen wrote."))
	case s.Kind != govalue.StructKind || s.Record:
		p.report(diag.Errorf(pos, "%s is not a struct of the bindings", t).Mend("Use the struct that corbel gen wrote."))
	default:
		return s
	}
	return nil
}

// configuration returns the one that has the alias, which may be declared later.
func (p *Program) configuration(r *program.Requirement, alias string) *program.Provider {
	key := providerKey{r, alias}
	if p.providers[key] == nil {
		p.providers[key] = &program.Provider{Addr: addrs.ProviderConfig{Source: r.Source, Alias: alias}, Requirement: key.requirement}
		p.config.Providers = append(p.config.Providers, p.providers[key])
	}
	return p.providers[key]
}

// Configure declares a provider configuration from the struct that settings
// points to, and makes that struct its handle. The default one has no alias.
func (s *Scope) Configure(alias *string, settings any, options Options) {
	p := s.program
	pos := s.declareAtRoot("a provider", "Removing a module must not remove the provider that deletes its resources. Declare it at the root, and pass it down.")
	target := reflect.ValueOf(settings)
	of := p.usable(target.Type().Elem(), pos)
	if of == nil {
		return
	}
	name := ""
	if alias != nil {
		name = *alias
		p.checkName(pos, "an alias", name)
	}
	provider := p.configuration(&p.require(of, pos).Requirement, name)
	if provider.Declared {
		p.duplicate(pos, "the provider "+provider.Addr.String(), provider.Pos)
	}
	provider.Declared, provider.Pos = true, pos
	address := providerName{provider}
	if calls := options.Parallelism; calls != nil {
		if provider.Parallelism = *calls; *calls < 1 {
			p.report(diag.Errorf(pos, "Parallelism must be at least 1, and is %d", *calls).On(address.String(), "").
				Mend("Leave it out for no limit but that of the run."))
		}
	}
	writer := bodyWriter{hider: hider{inProvider: true}, program: p, pos: pos, address: address}
	provider.Body = writer.declaration(of.Members(target.UnsafePointer()), of)
	symbolCheck{p, pos}.body(provider.Body)

	target.Elem().Set(of.Clone(target.UnsafePointer(), true).Elem())
	o := *of.OriginAt(target.UnsafePointer())
	o.Provider = provider
	p.handles = append(p.handles, handle{of, target.UnsafePointer(), o, pos, address})
}

type providerName struct{ *program.Provider }

func (n providerName) String() string { return "provider." + n.Addr.String() }

// declaration writes the body of a resource or a provider.
func (w *bodyWriter) declaration(object *expr.Object, s *govalue.Shape) expr.Body {
	if tooLarge, ok := w.program.bounded(object).(*expr.Invalid); ok {
		w.program.report(tooLarge.Problem.On(w.address.String(), ""))
		return expr.Body{}
	}
	return w.body(object, s, "")
}

// given resolves the arguments of Using.
func (p *Program) given(handles []govalue.Provider, pos diag.Pos, address string) []*program.Provider {
	var providers []*program.Provider
	for _, handle := range handles {
		provider := providerOf(handle)
		sameKind := func(other *program.Provider) bool {
			return other != provider && other.Requirement == provider.Requirement
		}
		switch {
		case provider == nil || p.providers[providerKey{provider.Requirement, provider.Addr.Alias}] != provider:
			p.report(diag.Errorf(pos, "Using is given a provider that is nil or was not declared in this program").On(address, "").
				Mend("Pass what infra.Configure or infra.Alias returned."))
		case slices.ContainsFunc(providers, sameKind):
			p.report(diag.Errorf(pos, "Using is given two %s providers", provider.Addr.Source.Type).On(address, "").
				Mend("Using takes one of each kind. A module that needs several takes them as Go parameters."))
		case !slices.Contains(providers, provider):
			providers = append(providers, provider)
		}
	}
	return providers
}

func providerOf(handle govalue.Provider) *program.Provider {
	if handle == nil {
		return nil
	}
	s, at := govalue.Addressed(handle)
	if !s.IsStruct() || s.StructAt(at) == nil {
		return nil
	}
	if o := *s.Object().OriginAt(s.StructAt(at)); o != nil {
		return o.Provider
	}
	return nil
}

// choose finds the provider of a resource: the nearest of its kind that Using names, or else the default.
func (p *Program) choose(r *program.Resource, needs *requirement, using []govalue.Provider) *program.Provider {
	fits := func(provider *program.Provider) bool { return provider.Requirement == &needs.Requirement }
	candidates := p.given(using, r.Pos, r.Addr.String())
	for _, provider := range candidates {
		if !fits(provider) {
			p.report(diag.Errorf(r.Pos, "Using is given the provider %s, but the resource belongs to %s", provider.Addr, needs.Source).
				On(r.Addr.String(), "").Mend("Pass a configuration of %s, or remove Using.", needs.Source.Type))
		}
	}
	for m := r.Module; m != nil; m = m.Parent {
		candidates = append(candidates, m.Using...)
	}
	if i := slices.IndexFunc(candidates, fits); i >= 0 {
		return candidates[i]
	}
	needs.fallbacks = append(needs.fallbacks, r)
	return p.configuration(&needs.Requirement, "")
}

func (p *Program) finishProviders() {
	aliases := map[*program.Requirement][]string{}
	for _, provider := range p.config.Providers {
		provider.Addr.Source = provider.Requirement.Source
		if provider.Addr.Alias != "" {
			aliases[provider.Requirement] = append(aliases[provider.Requirement], provider.Addr.String())
		}
	}
	for _, required := range p.config.Requirements {
		r := p.requirements[required.Source.Type]
		if &r.Requirement != required {
			continue // Only HCL uses it, and another provider has its name.
		}
		if r.overrides != nil {
			r.Constraints = r.overrides
		}
		if len(r.fallbacks) == 0 || r.fallbacks[0].Provider.Declared {
			continue
		}
		first := r.fallbacks[0]
		first.Provider.Pos = first.Pos
		if names := aliases[required]; names != nil {
			p.report(diag.Warnf(first.Pos, "it uses the default %s provider, which is not declared, although there are aliases (%s); resources that do so: %d",
				r.Source.Type, strings.Join(names[:min(len(names), 5)], ", "), len(r.fallbacks)).On(first.Addr.String(), "").
				Mend("Choose an alias with infra.Using, or declare the default with infra.Configure."))
		}
	}
}
