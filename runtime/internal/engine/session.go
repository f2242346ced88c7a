// Package engine runs a graph against providers: it plans, applies in rounds and edits state.
//
// Errors are a diag.List wherever they concern the program. Cancelling a context is a graceful
// stop: nothing new starts, providers are asked to stop, and what they return is saved.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/runtime/internal/engine/fake"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/pool"
	"github.com/corbel-iac/corbel/runtime/internal/engine/report"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// Options say where and how a session works.
type Options struct {
	// Dir holds the state and the lock file, and providers and file functions run in it. Empty is the current one.
	Dir string
	// PluginDir is a filesystem mirror that becomes the only source of providers. Empty means CORBEL_PLUGIN_DIR.
	PluginDir string
	// Workspace is empty for the default one.
	Workspace string
	// Vars are converted to the declared types, given defaults and validated.
	Vars map[string]cty.Value
	// Ambient names those of Vars that nobody asked for: they were found in the environment or in an automatic file.
	Ambient []string
	// Parallelism is how many provider calls run at once. Zero means 10.
	Parallelism int
	// LockTimeout is how long to wait for a state that is locked.
	LockTimeout time.Duration
	// DataDir starts in Dir, and remembers the backend. Empty is .terraform.
	DataDir string
	// Backend, unless it is nil, takes the place of the program's.
	Backend program.Backend
	// CheckStore, unless it is nil, may refuse a state before it is touched.
	CheckStore func(*store.Store) error
	// InProcess makes providers that run in this process, for tests and benchmarks. The sources have hosts.
	InProcess map[addrs.Source]func() provider.Provider

	// The callbacks may be nil. They are called one at a time and hold up the run while they last.
	Event func(plan.Event)
	// Warn receives each warning once, those about a recovered crash among them.
	Warn func(diag.Diagnostic)
	// Notice receives lines about installing providers, waiting for a lock, and copies of the state.
	Notice func(line string)
}

// Session runs commands on one program. Each command takes the state's lock and
// starts providers as it needs them, and gives both up before it returns.
type Session struct {
	config  *program.Config
	options Options
	keys    *keyring.Set
	// cloud is nil except in a Rehearsal.
	cloud *fake.Cloud
}

// New does no work yet.
func New(c *program.Config, o Options) *Session {
	if rehearsal, ok := o.Backend.(*Rehearsal); ok {
		return rehearsal.session(c, o)
	}
	return &Session{config: c, options: o, keys: keyring.NewSet(c.Encryption, o.Dir)}
}

const defaultParallelism = 10

func (s *Session) newJob() *job.Job {
	reporter := report.New(report.Listener{Event: s.options.Event, Warn: s.options.Warn, Blame: s.config.Blame})
	j := job.New(s.config, s.options.Dir, cmp.Or(max(0, s.options.Parallelism), defaultParallelism), reporter)
	j.Keys = s.keys
	return j
}

func (s *Session) poolOptions() pool.Options {
	return pool.Options{Dir: s.options.Dir, PluginDir: s.options.PluginDir, InProcess: s.options.InProcess, Notice: s.options.Notice, Cloud: s.cloud}
}

// withProviders runs work with the providers of the program and some others installed.
func (s *Session) withProviders(ctx context.Context, j *job.Job, others []addrs.Source, work func() error) error {
	for _, archive := range s.config.Archives {
		if err := archive.Write(s.options.Dir); err != nil {
			return err
		}
	}
	for _, embedded := range s.config.Copies {
		if err := embedded.Write(s.options.Dir); err != nil {
			return err
		}
	}
	requirements := job.Requirements(s.config, others)
	options := s.poolOptions()
	options.Strike = j.Report.Strike
	providers, err := pool.Open(ctx, requirements, options)
	if err != nil {
		for _, leftover := range requirements[len(s.config.Requirements):] {
			s.warn(diag.List{diag.Warnf(diag.Pos{}, "provider %s is needed to delete objects that the program no longer declares", leftover.Source).
				Mend("If it is compiled into the program, keep importing its package until they are deleted.\n" +
					"To leave them in place, use infra.Forget or state rm.")})
		}
		return unlessInterrupted(ctx, err)
	}
	defer providers.Close()
	defer j.CloseLeases()
	defer context.AfterFunc(ctx, providers.Stop)()
	j.SetPool(providers)
	if j.UseProviders(ctx); j.Report.Failed() {
		return verdict(ctx, j)
	}
	return work()
}

func (s *Session) lockRequest(operation string) store.LockRequest {
	return store.LockRequest{Operation: operation, Timeout: s.options.LockTimeout, Waiting: func(holder store.LockInfo) {
		if s.options.Notice != nil {
			s.options.Notice(fmt.Sprintf("Waiting for the state's lock, held by %s", holder))
		}
	}}
}

// withLock runs work on the locked state, and saves what it recorded however it ends.
func (s *Session) withLock(ctx context.Context, operation string, work func(*store.Session, *state.State) error) (err error) {
	place, err := s.openStore(s.options.Workspace)
	if err != nil {
		return err
	}
	session, err := place.Lock(ctx, s.lockRequest(operation))
	if err != nil {
		return unlessInterrupted(ctx, err)
	}
	defer func() { err = withProblems(err, diag.FromError(session.Close())) }()
	stored := session.State()
	s.warn(stored.Warnings())
	return work(session, stored)
}

// read returns the state without locking it.
func (s *Session) read(ctx context.Context) (*state.State, error) {
	place, err := s.openStore(s.options.Workspace)
	if err != nil {
		return nil, err
	}
	return place.Read(ctx)
}

func (s *Session) warn(warnings diag.List) {
	for _, warning := range warnings {
		if s.options.Warn != nil {
			s.options.Warn(warning)
		}
	}
}
