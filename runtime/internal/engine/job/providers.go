package job

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/engine/pool"
	"github.com/corbel-iac/corbel/runtime/internal/engine/settings"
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
	// Instances is in the order of Config.Keys, if it IsBlock. Each of those has a key.
	Instances []*Provider
	key       addrs.Key
	// InUse is what may be remembered of the settings that it was last configured with.
	InUse state.Settings

	// Defaults holds, with their marks, the settings that it adds to each object, such as tags.
	Defaults []cty.Value
	// recalled stands in for the settings of a configuration that the program has dropped.
	recalled state.Settings
	tenancy
}

// Settings is a provider's evaluated configuration.
type Settings struct {
	// Value has no marks.
	Value cty.Value
	// Memory is empty while Value is not wholly known, and if there is nothing to remember.
	Memory state.Settings
	marked cty.Value
}

func (s Settings) defaults() (marked []cty.Value) {
	for _, name := range marks.Defaults {
		if t := s.marked.Type(); t.IsObjectType() && t.HasAttribute(name) {
			marked = append(marked, s.marked.GetAttr(name))
		}
	}
	return marked
}

// Storable is Value, with unknowns for the settings that have an ephemeral part.
func (s Settings) Storable() cty.Value {
	if s.marked.Type() == cty.NilType || !s.marked.HasMarkDeep(marks.Ephemeral) {
		return s.Value
	}
	members := s.Value.AsValueMap()
	for name, member := range members {
		if s.marked.GetAttr(name).HasMarkDeep(marks.Ephemeral) {
			members[name] = cty.UnknownVal(member.Type())
		}
	}
	return cty.ObjectVal(members)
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
		j.declared[c] = j.addProvider(addr, c)
		j.addInstances(j.declared[c])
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

func (j *Job) addProvider(addr addrs.ProviderConfig, c *program.Provider) *Provider {
	p := &Provider{Addr: addr, Config: c, Index: len(j.Providers), tenancy: tenancy{peers: new(int)}}
	if i := slices.IndexFunc(j.Providers, func(peer *Provider) bool { return peer.Addr.Source == addr.Source }); i >= 0 {
		p.peers = j.Providers[i].peers
	}
	if c.ForEach == nil {
		*p.peers++
	}
	j.Providers = append(j.Providers, p)
	return p
}

// ProviderOf returns the provider of a declared resource. If that IsBlock, each instance has the one that it Picks.
func (j *Job) ProviderOf(r *program.Resource) *Provider { return j.declared[r.Provider] }

// ProviderIn returns the provider that a node stands for.
func (j *Job) ProviderIn(node *program.Node) *Provider { return j.declared[node.Provider] }

// ProviderAt returns the configuration that a stored address names, or nil.
func (j *Job) ProviderAt(addr addrs.ProviderConfig) *Provider {
	for _, p := range j.Providers {
		if p.Addr.Alias == addr.Alias && p.Addr.Module == addr.Module && p.Addr.Source.Matches(addr.Source) && !p.IsBlock() {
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

// Settings evaluates a provider's configuration.
func (j *Job) Settings(p *Provider, block *schema.Block, seen eval.Values) (Settings, diag.List) {
	if p.recalled != "" {
		value, err := settings.Restore(p.recalled, block)
		if err != nil {
			return Settings{}, diag.List{diag.Errorf(diag.Pos{}, "the settings that the state remembers cannot be used: %v", err).
				Mend("Declare the provider again until its objects are deleted.")}
		}
		return Settings{Value: value, Memory: p.recalled}, nil
	}
	// Were impure functions unknown here, the provider's resources would be deferred for ever.
	evaluator := j.Evaluator.Configuring()
	if table, ok := seen.(*values.Table); ok && p.Config.Node != nil {
		seen = table.Resettled(evaluator, p.Config.Node)
	}
	scope, problems := p.within(evaluator.Scope(seen))
	if problems != nil {
		return Settings{}, problems
	}
	marked, problems := scope.Body(p.Config.Body, block)
	if !p.Config.Declared {
		for i := range problems {
			problems[i].Detail = "The program does not configure this provider. Add a call to infra.Configure, and keep it for as long as the provider has objects."
		}
	}
	evaluated := Settings{marked: marked}
	j.NoteSecrets(addrs.Declaration{}, marked)
	evaluated.Value, _ = j.Conceal(block, marked)
	// An alias is remembered even without settings, so that it can be brought back.
	if !problems.HasErrors() && evaluated.Value.IsWhollyKnown() && (p.Addr.Alias != "" || len(block.Attributes)+len(block.Blocks) > 0) {
		evaluated.Memory = settings.Remember(block, marked)
	}
	return evaluated, problems
}
