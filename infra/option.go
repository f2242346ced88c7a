package infra

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

type applier interface{ apply(*golang.Options) }

// ResourceOption fits [Add], [ForEach] and [Count].
type ResourceOption interface {
	applier
	forResources()
}

// ReadOption fits [Read], [ReadEach] and [ReadCount], and [Open], [OpenEach] and [OpenCount].
type ReadOption interface {
	applier
	forDataSources()
}

// ModuleOption fits [Scope.Module].
type ModuleOption interface {
	applier
	forModules()
}

// ProviderOption fits [Configure] and [Alias].
type ProviderOption interface {
	applier
	forProviders()
}

// Condition is an option that fits resources and data sources.
type Condition interface {
	ResourceOption
	ReadOption
}

// Option fits resources, data sources and modules.
type Option interface {
	ResourceOption
	ReadOption
	ModuleOption
}

type option func(*golang.Options)

func (o option) apply(options *golang.Options) { o(options) }
func (option) forResources()                   {}
func (option) forDataSources()                 {}
func (option) forModules()                     {}
func (option) forProviders()                   {}

// gather skips nil options, so that one can be left unset.
func gather[O applier](options []O) (all golang.Options) {
	for _, o := range options {
		if applier(o) != nil {
			o.apply(&all)
		}
	}
	return all
}

// Parallelism limits how many calls a provider configuration gets at once, so that a slow
// or throttled API leaves the rest of a run's parallelism to others. The export has no such limit.
func Parallelism(calls int) ProviderOption {
	return option(func(o *golang.Options) { o.Parallelism = &calls })
}

// Using chooses provider configurations, one of each kind, as [Configure] and
// [Alias] return them. A resource takes the nearest that fits: its own, its
// module's, that of a module further out, or else the default.
func Using(providers ...Provider) Option {
	return option(func(o *golang.Options) {
		for _, provider := range providers {
			o.Using = append(o.Using, provider)
		}
	})
}

// DependsOn adds dependencies that no reference shows. It takes handles,
// modules, the results of [ForEach] and [Count], and slices and maps of them.
func DependsOn(targets ...any) Option {
	call := golang.Dependencies{Targets: targets, Pos: govalue.Caller()}
	return option(func(o *golang.Options) { o.DependsOn = append(o.DependsOn, call) })
}

// CreateBeforeDestroy makes a replacement create the new object before it deletes the old one.
func CreateBeforeDestroy() ResourceOption {
	return option(func(o *golang.Options) { o.CreateBeforeDestroy = true })
}

// PreventDestroy refuses any plan that deletes or replaces the resource. The
// state remembers it, so it holds even if the declaration is removed. Apply
// without the option to lift it.
func PreventDestroy() ResourceOption {
	return option(func(o *golang.Options) { o.PreventDestroy = true })
}

// Fields is what the callback of [IgnoreChanges] returns: Values and nested blocks.
type Fields = []any

// IgnoreChanges keeps fields as they are once the resource exists. The callback
// picks them from its parameter, down to one key of a map.
func IgnoreChanges[R Resource](pick func(self *R) Fields) ResourceOption {
	selection := golang.Selection{Type: reflect.TypeFor[R](), Pos: govalue.Caller(), Select: func(self expr.Expr) []expr.Expr {
		return needed("IgnoreChanges", pick(from[*R](self)))
	}}
	return option(func(o *golang.Options) { o.Ignored = append(o.Ignored, selection) })
}

// IgnoreAllChanges keeps the whole resource as it is once it exists.
func IgnoreAllChanges() ResourceOption {
	return option(func(o *golang.Options) { o.IgnoreAllChanges = true })
}

// ReplaceTriggeredBy replaces the resource when another one of the same module
// changes. It takes handles, the results of [ForEach] and [Count], their
// instances, and fields of those.
func ReplaceTriggeredBy(triggers ...any) ResourceOption {
	exprs := needed("ReplaceTriggeredBy", triggers)
	selection := golang.Selection{Pos: govalue.Caller(), Select: func(expr.Expr) []expr.Expr { return exprs }}
	return option(func(o *golang.Options) { o.Triggers = append(o.Triggers, selection) })
}

// ReplaceEachTriggeredBy is [ReplaceTriggeredBy] with triggers for each instance of a [ForEach] or a [Count].
// The callback picks them by passing the instance's key or index, unchanged, to [Lookup] or [Index].
func ReplaceEachTriggeredBy[K String | Number](pick func(key K) Fields) ResourceOption {
	selection := golang.KeyedSelection{Kind: govalue.KindOf(*new(K)), Pos: govalue.Caller(), Select: func(key expr.Expr) []expr.Expr {
		return needed("ReplaceEachTriggeredBy", pick(from[K](key)))
	}}
	return option(func(o *golang.Options) { o.KeyedTriggers = append(o.KeyedTriggers, selection) })
}

// Precondition stops the run with the message unless the condition holds before the resource is planned.
// A condition that is made of literals is decided by synth, and left out of the HCL.
func Precondition[M Text](holds Bool, message M) Condition {
	exprs := needed("Precondition", []any{holds, message})
	condition := golang.Condition{Pos: govalue.Caller(), Select: func(expr.Expr) []expr.Expr { return exprs }}
	return option(func(o *golang.Options) { o.Conditions = append(o.Conditions, condition) })
}

// Postcondition stops the run with the message unless the condition holds for
// the resource or data source itself, as soon as that is known.
func Postcondition[R any, M Text](holds func(self *R) Bool, message M) Condition {
	condition := golang.Condition{Type: reflect.TypeFor[R](), Pos: govalue.Caller(), Select: func(self expr.Expr) []expr.Expr {
		return needed("Postcondition", []any{holds(from[*R](self)), message})
	}}
	return option(func(o *golang.Options) { o.Conditions = append(o.Conditions, condition) })
}
