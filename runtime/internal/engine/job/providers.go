package job

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/engine/pool"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Provider is one configuration of an installed provider.
type Provider struct {
	// Addr has the host that was resolved.
	Addr addrs.ProviderConfig
	// Config has no Node if only stored objects use the provider.
	Config *program.Provider
	// Index is its place in Job.Providers.
	Index int
}

// Requirements adds to those of the program the providers of some stored objects.
func Requirements(c *program.Config, stored []addrs.Source) []*program.Requirement {
	requirements := slices.Clone(c.Requirements)
	for _, source := range stored {
		if !slices.ContainsFunc(requirements, func(r *program.Requirement) bool { return r.Source.Matches(source) }) {
			if source.Public() {
				source.Host = ""
			}
			requirements = append(requirements, &program.Requirement{Source: source})
		}
	}
	return requirements
}

// SetPool resolves the provider configurations against what is installed.
func (j *Job) SetPool(p *pool.Pool) {
	j.Pool, j.declared = p, map[*program.Provider]*Provider{}
	add := func(c *program.Provider) {
		addr := c.Addr
		addr.Source = p.Package(addr.Source).Source
		j.declared[c] = &Provider{addr, c, len(j.Providers)}
		j.Providers = append(j.Providers, j.declared[c])
	}
	for _, c := range j.Config.Providers {
		add(c)
	}
	for _, pkg := range p.Packages() {
		if addr := (addrs.ProviderConfig{Source: pkg.Source}); j.ProviderAt(addr) == nil {
			add(&program.Provider{Addr: addr})
		}
	}
}

// ProviderOf returns the provider of a declared resource.
func (j *Job) ProviderOf(r *program.Resource) *Provider { return j.declared[r.Provider] }

// ProviderIn returns the provider that a node stands for.
func (j *Job) ProviderIn(node *program.Node) *Provider { return j.declared[node.Provider] }

// ProviderAt returns the configuration that a stored address names, or nil.
func (j *Job) ProviderAt(addr addrs.ProviderConfig) *Provider {
	for _, p := range j.Providers {
		if p.Addr.Alias == addr.Alias && p.Addr.Module == addr.Module && p.Addr.Source.Matches(addr.Source) {
			return p
		}
	}
	return nil
}

// Upstream returns the resources that a provider's settings depend on.
func (j *Job) Upstream(p *Provider) *state.Dependencies {
	if p.Config.Node == nil {
		return nil
	}
	return j.Dependencies(p.Config.Node)
}

// ReportOn adds problems about a provider, and reports whether none is an error.
func (j *Job) ReportOn(p *Provider, problems diag.List) bool {
	return j.Report.Add(problems.At(p.Config.Pos, "provider."+p.Addr.String())...)
}

// Start returns a provider's process, or else reports why there is none.
func (j *Job) Start(p *Provider) (provider.Provider, bool) {
	client, err := j.Pool.Client(p.Addr)
	return client, j.ReportOn(p, diag.FromError(err))
}

// Settings evaluates a provider's configuration. The result has no marks.
func (j *Job) Settings(p *Provider, block *schema.Block, values eval.Values) (cty.Value, diag.List) {
	settings, problems := j.Evaluator.Scope(values).Body(p.Config.Body, block)
	if !p.Config.Declared {
		for i := range problems {
			problems[i].Detail = "The program does not configure this provider. Add a call to infra.Configure, and keep it for as long as the provider has objects."
		}
	}
	bare, _ := j.Conceal(block, settings)
	return bare, problems
}

// Configure returns a provider's process with these settings, or else reports why not.
func (j *Job) Configure(ctx context.Context, p *Provider, settings cty.Value) (provider.Provider, bool) {
	client, problems := j.Pool.Configure(ctx, p.Addr, settings)
	return client, ctx.Err() == nil && j.ReportOn(p, problems)
}

// Conceal keeps the secrets of a configuration out of messages, and splits off its marks.
func (j *Job) Conceal(block *schema.Block, configuration cty.Value) (cty.Value, []cty.Path) {
	bare, paths := objchange.Unmark(configuration)
	if !bare.IsKnown() {
		return bare, paths
	}
	for _, path := range slices.Concat(paths, objchange.SensitivePaths(block, bare)) {
		if secret, _ := objchange.At(bare, path); !secret.IsNull() {
			j.Report.Conceal(objchange.Mark(secret, []cty.Path{nil}))
		}
	}
	return bare, paths
}
