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
	"github.com/corbel-iac/corbel/runtime/internal/engine/fake"
)

// Pool is safe for concurrent use, except that Configure and Retire need their configuration to themselves.
type Pool struct {
	// Limit is for the pool's users to keep.
	Limit Limit

	// starting is cancelled by Close, so that it need not wait for a slow start.
	starting context.Context
	cancel   context.CancelFunc
	packages []*Package
	options  plugin.Options
	cloud    *fake.Cloud
	schemas  map[addrs.Source]func() (*provider.Schema, error)

	mu        sync.Mutex
	processes map[addrs.ProviderConfig]*process
	// spares have started for the next use of a configuration.
	spares map[addrs.ProviderConfig]*process
	// vacating has, for each provider, a channel that is closed once the processes that made room have ended.
	vacating map[addrs.Source]chan struct{}
	closing  sync.WaitGroup
}

type process struct {
	// started is closed once client or err is set.
	started chan struct{}
	client  provider.Provider
	err     error
	// settings is cty.NilVal until the process is configured.
	settings cty.Value
	// pins keeps it from ending.
	pins sync.WaitGroup
	// problems is what it said to those.
	problems diag.List
}

func (p *process) configured() bool { return p.settings.Type() != cty.NilType }

// Open installs what is missing, and starts nothing. ctx limits every later start too.
func Open(ctx context.Context, requirements []*program.Requirement, options Options) (*Pool, error) {
	limit, err := readLimit()
	if err != nil {
		return nil, err
	}
	packages, err := Install(ctx, requirements, options)
	if err != nil {
		return nil, err
	}
	p := &Pool{
		Limit: limit, packages: packages, options: plugin.Options{Dir: options.Dir, Strike: options.Strike},
		processes: map[addrs.ProviderConfig]*process{}, spares: map[addrs.ProviderConfig]*process{},
		vacating: map[addrs.Source]chan struct{}{}, schemas: map[addrs.Source]func() (*provider.Schema, error){},
	}
	if p.cloud = options.Cloud; p.cloud != nil {
		p.options.Env, p.options.Offline = p.cloud.Environ(), true
	}
	if dir, err := install.CacheDir(install.Options{}); err == nil {
		p.options.CacheDir = filepath.Join(dir, "schemas")
	}
	for _, pkg := range packages {
		p.schemas[pkg.Source] = sync.OnceValues(func() (*provider.Schema, error) { return p.loadSchema(pkg) })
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
	vacated := p.vacating[addr.Source]
	go func() {
		defer close(spare.started)
		if vacated != nil {
			<-vacated
		}
		spare.client, spare.err = p.start(addr)
	}()
}

func (p *Pool) start(addr addrs.ProviderConfig) (provider.Provider, error) {
	client, err := p.launch(addr)
	if err == nil && p.cloud != nil {
		client = p.cloud.Wrap(addr.Source, client)
	}
	return client, err
}

func (p *Pool) launch(addr addrs.ProviderConfig) (provider.Provider, error) {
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
	return p.schemas[p.Package(source).Source]()
}

func (p *Pool) loadSchema(pkg *Package) (*provider.Schema, error) {
	if pkg.inProcess != nil {
		client := pkg.inProcess()
		return client.Schema(), client.Close()
	}
	return plugin.LoadSchema(p.starting, pkg.executable(), p.options)
}

// Interrupted reports whether starts are cut short.
func (p *Pool) Interrupted() bool { return p.starting.Err() != nil }

// Configure returns a process that has these settings, which are known and carry no marks. It keeps one that has them already.
func (p *Pool) Configure(addr addrs.ProviderConfig, settings cty.Value) (provider.Provider, diag.List) {
	running := p.process(addr)
	if running.configured() {
		if running.settings.RawEquals(settings) {
			return running.client, slices.Clone(running.problems)
		}
		p.Retire(addr)
		running = p.process(addr)
	}
	if <-running.started; running.err != nil {
		return nil, diag.FromError(running.err)
	}
	problems := running.client.ValidateProvider(p.starting, settings)
	if problems.HasErrors() {
		return running.client, problems
	}
	running.settings = settings
	running.problems = slices.Concat(problems, running.client.Configure(p.starting, settings))
	return running.client, slices.Clone(running.problems)
}

// Retire ends the process of a configuration if it has been configured, so that the next use starts afresh.
func (p *Pool) Retire(addr addrs.ProviderConfig) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if running := p.processes[addr]; running != nil && running.configured() {
		delete(p.processes, addr)
		p.closing.Go(running.end)
	}
}

// Vacate ends the process of a configuration, if it has one, before any other of its provider starts.
func (p *Pool) Vacate(addr addrs.ProviderConfig) {
	p.mu.Lock()
	defer p.mu.Unlock()
	running := p.processes[addr]
	if running == nil {
		return
	}
	delete(p.processes, addr)
	earlier, vacated := p.vacating[addr.Source], make(chan struct{})
	p.vacating[addr.Source] = vacated
	p.closing.Go(func() {
		defer close(vacated)
		if running.end(); earlier != nil {
			<-earlier
		}
	})
}

// Pin lets the present process of a configuration finish some work even if it is retired meanwhile. Close waits for unpin.
func (p *Pool) Pin(addr addrs.ProviderConfig) (unpin func()) {
	running := p.process(addr)
	running.pins.Add(1)
	return running.pins.Done
}

func (p *process) end() {
	p.pins.Wait()
	if <-p.started; p.err == nil {
		_ = p.client.Close() // Its work is saved, however it ends.
	}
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
			p.closing.Go(running.end)
		}
		clear(group)
	}
	p.mu.Unlock()
	p.closing.Wait()
}
