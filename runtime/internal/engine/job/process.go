package job

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
)

// tenancy is what a configuration needs to get a process, whenever it needs one.
type tenancy struct {
	// peers counts the configurations of its provider, itself included.
	peers *int

	mu sync.Mutex
	// settings is nil until Configure.
	settings *cty.Value
	// start is nil while there is no process. It stays after a failure, so that this is reported once.
	start  func() (provider.Provider, bool)
	failed bool
	holds  int
}

// crowded reports whether a provider has more configurations than may have a process at once. Each then has one only while it is held.
// The instances of a block are exempt, since the work on one resource needs any of them and has only one lane.
func (j *Job) crowded(p *Provider) bool {
	return *p.peers > j.Pool.Limit.Processes && p.Config.ForEach == nil
}

// Schema returns a provider's schema, or else reports why there is none.
func (j *Job) Schema(p *Provider) (*provider.Schema, bool) {
	if j.crowded(p) || p.IsBlock() {
		all, err := j.Pool.Schema(p.Addr.Source)
		return all, j.ReportOn(p, diag.FromError(err))
	}
	client, err := j.Pool.Client(p.Addr)
	if err != nil {
		return nil, j.ReportOn(p, diag.FromError(err))
	}
	return client.Schema(), true
}

// Start returns a provider's process, with the settings of the last Configure, or else reports why there is none.
// It lasts until the end of a task in the provider's lane, or else of a Hold.
func (j *Job) Start(p *Provider) (provider.Provider, bool) {
	p.mu.Lock()
	if p.start == nil {
		settings := p.settings
		p.start = sync.OnceValues(func() (provider.Provider, bool) {
			client, problems := j.launch(p, settings)
			if !j.Pool.Interrupted() && j.ReportOn(p, problems) {
				return client, true
			}
			p.mu.Lock()
			defer p.mu.Unlock()
			p.failed = true
			return nil, false
		})
	}
	start := p.start
	p.mu.Unlock()
	return start()
}

func (j *Job) launch(p *Provider, settings *cty.Value) (client provider.Provider, problems diag.List) {
	var err error
	switch {
	case settings != nil:
		return j.Pool.Configure(p.Addr, *settings)
	case j.crowded(p) || p.IsBlock():
		client, err = j.Pool.Unconfigured(p.Addr.Source)
	default:
		client, err = j.Pool.Client(p.Addr)
	}
	return client, diag.FromError(err)
}

// Failed reports whether the provider could not be started or configured.
func (t *tenancy) Failed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.failed
}

// Configure gives a provider its settings, or else reports why not. A crowded one hears of them when it starts.
func (j *Job) Configure(p *Provider, with Settings) bool {
	if !with.Value.IsWhollyKnown() {
		return j.ReportOn(p, diag.List{diag.Errorf(diag.Pos{}, "the provider's settings are still not known")})
	}
	p.InUse, p.Defaults = with.Memory, with.defaults()
	p.reset(&with.Value)
	if j.crowded(p) {
		return true
	}
	_, ok := j.Start(p)
	return ok
}

func (t *tenancy) reset(settings *cty.Value) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.settings, t.start, t.failed = settings, nil, false
}

// Hold keeps a provider's process, once it has one, until release is called.
func (j *Job) Hold(p *Provider) (release func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.holds++
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.holds--; p.holds == 0 && j.crowded(p) {
			if j.Pool.Vacate(p.Addr); !p.failed {
				p.start = nil
			}
		}
	}
}

// Retire forgets a provider's settings, and ends the process that has them.
func (j *Job) Retire(p *Provider) {
	p.reset(nil)
	j.Pool.Retire(p.Addr)
}

// RetireRemote ends the configured processes that may hold credentials, which run out, or caches of a remote side.
func (j *Job) RetireRemote() {
	for _, p := range j.Providers {
		if !p.Addr.Source.Local() {
			j.Retire(p)
		}
	}
}

// Warm starts a provider's process ahead of its work, if there is room.
func (j *Job) Warm(p *Provider) {
	if !j.crowded(p) && !p.IsBlock() {
		j.Pool.Warm(p.Addr)
	}
}

// Foresee starts the process that will apply a provider's changes while planning goes on, if there is room.
func (j *Job) Foresee(p *Provider) {
	if j.WillApply && !p.Addr.Source.Local() && *p.peers+len(p.Config.Keys) <= j.Pool.Limit.Processes/2 {
		j.Pool.Reserve(p.Addr)
	}
}
