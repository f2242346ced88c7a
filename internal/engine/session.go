// Package engine runs a graph against providers: it plans, applies in rounds and edits state.
//
// Errors are a diag.List wherever they concern the program. Cancelling a context is a graceful
// stop: nothing new starts, providers are asked to stop, and what they return is saved.
package engine

import (
	"context"
	"errors"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/config"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/plan"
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
	// Parallelism is how many provider calls run at once. Zero means 10.
	Parallelism int
	// LockTimeout is how long to wait for a state that is locked.
	LockTimeout time.Duration

	// The callbacks may be nil. They are called one at a time and hold up the run while they last.
	Event func(plan.Event)
	// Warn receives each warning once, those about a recovered crash among them.
	Warn func(diag.Diagnostic)
	// Notice receives lines about installing providers and waiting for a lock.
	Notice func(line string)
}

// Request says what to plan.
type Request struct {
	Mode        plan.Mode
	SkipRefresh bool
	Targets     []addrs.Target
	Replace     []addrs.Instance
}

// ErrInterrupted is wrapped by the error of a run whose context was cancelled.
var ErrInterrupted = errors.New("interrupted")

// Session runs commands on one program. Each command takes the state's lock and
// starts providers as it needs them, and gives both up before it returns.
type Session struct {
	config  *config.Config
	options Options
}

// New does no work yet.
func New(c *config.Config, o Options) *Session { return &Session{c, o} }

// Installed is a provider that Init has made ready.
type Installed struct {
	Source  addrs.Source
	Version string
	// Bundled providers are part of the program and have no lock entry.
	Bundled bool
}

// Init installs the providers that the program needs and writes the lock file.
func (s *Session) Init(ctx context.Context, upgrade bool) ([]Installed, error) {
	return nil, errors.ErrUnsupported
}

// Validate checks the program against the providers' schemas and has them validate it.
// Variables count as unknown. No state is read and no provider is configured.
func (s *Session) Validate(ctx context.Context) error { return errors.ErrUnsupported }

// Plan plans the first round and changes nothing.
func (s *Session) Plan(ctx context.Context, r Request) (*plan.Plan, error) {
	return nil, errors.ErrUnsupported
}

// Apply plans and applies in rounds until nothing is deferred. It calls review with the plan of
// each round, even an empty one, and stops with the error that review returns. The result is never nil.
func (s *Session) Apply(ctx context.Context, r Request, review func(*plan.Plan) error) (*plan.Result, error) {
	return &plan.Result{}, errors.ErrUnsupported
}

// ApplySaved applies one round that was planned earlier, unless the program, the state or the providers
// have changed since, or Options.Vars gives a variable another value. The result is never nil.
func (s *Session) ApplySaved(ctx context.Context, p *plan.Plan) (*plan.Result, error) {
	return &plan.Result{}, errors.ErrUnsupported
}

// Import adopts an existing object at an address that the program declares.
func (s *Session) Import(ctx context.Context, to addrs.Instance, id string) error {
	return errors.ErrUnsupported
}

// Outputs returns the stored outputs, marked as a whole when they are sensitive. It needs no provider.
func (s *Session) Outputs(ctx context.Context) (map[string]cty.Value, error) {
	return nil, errors.ErrUnsupported
}

// List returns the stored instances within any of the targets, or all of them, sorted. It needs no provider.
func (s *Session) List(ctx context.Context, within ...addrs.Target) ([]addrs.Instance, error) {
	return nil, errors.ErrUnsupported
}

// Show decodes the stored objects within any of the targets, or all of them.
func (s *Session) Show(ctx context.Context, within ...addrs.Target) (*plan.Snapshot, error) {
	return nil, errors.ErrUnsupported
}

// ShowFile decodes the content of a state file.
func (s *Session) ShowFile(ctx context.Context, content []byte) (*plan.Snapshot, error) {
	return nil, errors.ErrUnsupported
}

// Moved is one instance that Move gave another address.
type Moved struct{ From, To addrs.Instance }

// Move renames a module, a resource or an instance in the state.
func (s *Session) Move(ctx context.Context, from, to addrs.Target, dryRun bool) ([]Moved, error) {
	return nil, errors.ErrUnsupported
}

// Remove drops instances from the state without destroying them.
func (s *Session) Remove(ctx context.Context, targets []addrs.Target, dryRun bool) ([]addrs.Instance, error) {
	return nil, errors.ErrUnsupported
}

// Pull returns the state as a file's content, or nothing if there is none.
func (s *Session) Pull(ctx context.Context) ([]byte, error) { return nil, errors.ErrUnsupported }

// Push replaces the state. Without force, another lineage or an older serial is refused.
func (s *Session) Push(ctx context.Context, content []byte, force bool) error {
	return errors.ErrUnsupported
}

// ForceUnlock removes the lock that has this ID.
func (s *Session) ForceUnlock(ctx context.Context, id string) error { return errors.ErrUnsupported }

// Workspaces lists the workspaces, "default" first.
func (s *Session) Workspaces(ctx context.Context) ([]string, error) {
	return nil, errors.ErrUnsupported
}

// CreateWorkspace makes an empty workspace.
func (s *Session) CreateWorkspace(ctx context.Context, name string) error {
	return errors.ErrUnsupported
}

// DeleteWorkspace removes a workspace. Without force, one that tracks objects is refused.
func (s *Session) DeleteWorkspace(ctx context.Context, name string, force bool) error {
	return errors.ErrUnsupported
}
