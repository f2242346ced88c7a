package pool

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/install"
	"github.com/corbel-iac/corbel/internal/provider/plugin"
)

// Pool is safe for concurrent use, except that Configure and Retire need their configuration to themselves.
type Pool struct {
	// starting is cancelled by Close, so that it need not wait for a slow start.
	starting context.Context
	cancel   context.CancelFunc
	packages []*Package
	options  plugin.Options

	mu        sync.Mutex
	processes map[addrs.ProviderConfig]*process
	// spares have started for the next use of a configuration.
	spares  map[addrs.ProviderConfig]*process
	closing sync.WaitGroup
}

type process struct {
	// started is closed once client or err is set.
	started chan struct{}
	client  provider.Provider
	err     error
	// settings is cty.NilVal until the process is configured.
	settings cty.Value
}

func (p *process) configured() bool { return p.settings.Type() != cty.NilType }

// Open installs what is missing, and starts nothing. ctx limits every later start too.
func Open(ctx context.Context, requirements []*program.Requirement, options Options) (*Pool, error) {
	packages, err := Install(ctx, requirements, options)
	if err != nil {
		return nil, err
	}
	p := &Pool{
		packages: packages, options: plugin.Options{Dir: options.Dir},
		processes: map[addrs.ProviderConfig]*process{}, spares: map[addrs.ProviderConfig]*process{},
	}
	if dir, err := install.CacheDir(install.Options{}); err == nil {
		p.options.CacheDir = filepath.Join(dir, "schemas")
	}
	p.starting, p.cancel = context.WithCancel(ctx)
	return p, nil
}

// Packages lists what was installed.
func (p *Pool) Packages() []*Package { return p.packages }

// Package returns nil for a source that was not required.
func (p *Pool) Package(source addrs.Source) *Package {
	if i := slices.IndexFunc(p.packages, func(each *Package) bool { return each.Source.Matches(source) }); i >= 0 {
		return p.packages[i]
	}
	return nil
}

// Warm starts the process of a configuration without waiting for it.
func (p *Pool) Warm(addr addrs.ProviderConfig) { p.process(addr) }

func (p *Pool) process(addr addrs.ProviderConfig) *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.processes[addr] == nil {
		p.reserve(addr)
		p.processes[addr] = p.spares[addr]
		delete(p.spares, addr)
	}
	return p.processes[addr]
}

// Reserve starts the process that will follow the present one of a configuration, without waiting for it.
func (p *Pool) Reserve(addr addrs.ProviderConfig) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reserve(addr)
}

func (p *Pool) reserve(addr addrs.ProviderConfig) {
	if p.spares[addr] != nil {
		return
	}
	spare := &process{started: make(chan struct{})}
	p.spares[addr] = spare
	go func() {
		defer close(spare.started)
		spare.client, spare.err = p.start(addr)
	}()
}

func (p *Pool) start(addr addrs.ProviderConfig) (provider.Provider, error) {
	pkg := p.Package(addr.Source)
	if pkg.inProcess != nil {
		return pkg.inProcess(), nil
	}
	options := p.options
	options.Name = addr.String()
	return plugin.Start(p.starting, pkg.executable(), options)
}

// Client returns the process of a configuration, whether or not it has been configured.
func (p *Pool) Client(addr addrs.ProviderConfig) (provider.Provider, error) {
	running := p.process(addr)
	<-running.started
	return running.client, running.err
}

// Schema reads a provider's schema, from the cache if it can.
func (p *Pool) Schema(source addrs.Source) (*provider.Schema, error) {
	pkg := p.Package(source)
	if pkg.inProcess != nil {
		return pkg.inProcess().Schema(), nil
	}
	return plugin.LoadSchema(p.starting, pkg.executable(), p.options)
}

// Configure returns a process that has these settings, which carry no marks. It keeps one that has them already.
func (p *Pool) Configure(ctx context.Context, addr addrs.ProviderConfig, settings cty.Value) (provider.Provider, diag.List) {
	if !settings.IsWhollyKnown() {
		return nil, diag.List{diag.Errorf(diag.Pos{}, "the provider's settings are still not known")}
	}
	running := p.process(addr)
	if running.configured() {
		if running.settings.RawEquals(settings) {
			return running.client, nil
		}
		p.Retire(addr)
		running = p.process(addr)
	}
	if <-running.started; running.err != nil {
		return nil, diag.FromError(running.err)
	}
	problems := running.client.ValidateProvider(ctx, settings)
	if problems.HasErrors() {
		return running.client, problems
	}
	running.settings = settings
	return running.client, append(problems, running.client.Configure(ctx, settings)...)
}

// Retire ends the process of a configuration if it has been configured, so that the next use starts afresh.
func (p *Pool) Retire(addr addrs.ProviderConfig) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if running := p.processes[addr]; running != nil && running.configured() {
		delete(p.processes, addr)
		p.end(running)
	}
}

func (p *Pool) end(running *process) {
	p.closing.Go(func() {
		if <-running.started; running.err == nil {
			_ = running.client.Close() // Its work is saved, however it ends.
		}
	})
}

// Stop asks every provider to cut short the calls that are running.
func (p *Pool) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, running := range p.processes {
		go func() {
			if <-running.started; running.err == nil {
				_ = running.client.Stop(context.Background()) // One that cannot stop is waited for.
			}
		}()
	}
}

// Close ends all processes, side by side, and waits for them.
func (p *Pool) Close() {
	p.cancel()
	p.mu.Lock()
	for _, group := range []map[addrs.ProviderConfig]*process{p.processes, p.spares} {
		for _, running := range group {
			p.end(running)
		}
		clear(group)
	}
	p.mu.Unlock()
	p.closing.Wait()
}
