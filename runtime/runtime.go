// Package runtime plans and applies a program from Go, as the command line
// does. A test can use it to apply a program in a temporary directory.
//
// Each call takes the state's lock and starts the providers that it needs, and
// gives both up before it returns. Cancelling its context is a graceful stop:
// nothing new starts, providers are asked to stop, and what they return is
// saved. The error then wraps the context's.
package runtime

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/synth"
)

// Options say where and how a stack runs. The zero value works in the current directory.
type Options struct {
	// Dir holds the state and the lock file. Providers run in it, and the
	// program's relative paths start there. This process stays where it is.
	Dir string
	// PluginDir is a filesystem mirror that becomes the only source of providers.
	// It defaults to CORBEL_PLUGIN_DIR, and is relative to Dir.
	PluginDir string
	// Workspace is empty for the default one, whichever the command line has selected.
	Workspace string
	// Vars gives the program's settings their values, and its variables theirs as
	// encoding/json would write them. Neither the environment nor variable files are read.
	Vars map[string]any
	// Parallelism is how many provider calls run at once. It defaults to 10.
	Parallelism int
	// LockTimeout is how long to wait for a state that is locked. Zero fails at once.
	LockTimeout time.Duration
	// Backend, unless it is nil, keeps the state in place of the one that the program names.
	Backend infra.Backend
	// Key, unless it is nil, takes the place of the keys that the program encrypts with.
	Key infra.Key
	// AllowRealState lets a test use a state that may be in real use. Without it, go test
	// refuses a program's backend that lies outside Dir, and a Dir that is the package's own.
	AllowRealState bool
	// Warn receives each warning, such as one about an operation that a crash cut short. It may be nil.
	Warn func(message string)
}

// Stack is a program and the place that it runs in. It keeps nothing between
// calls, so calls from several goroutines meet only at the state's lock.
type Stack struct {
	program *program.Config
	session *engine.Session
	declare func(*infra.Scope)
	options Options
}

// New runs the program once to build its graph. The error lists every mistake, with its file and line.
func New(declare func(*infra.Scope), options Options) (_ *Stack, err error) {
	if options.Dir, err = filepath.Abs(options.Dir); err != nil {
		return nil, err
	}
	options.Vars = maps.Clone(options.Vars)
	return open(declare, options)
}

// asPlanned runs the program again if a plan was made with other settings, where Options.Vars leaves them open.
func (s *Stack) asPlanned(p *plan.Plan) (*Stack, error) {
	if s.session.OtherSetting(p) == "" {
		return s, nil
	}
	return open(s.declare, s.options, synth.Option(golang.Set(func(in *golang.Inputs) {
		in.Lookup = func(setting *program.Variable) (cty.Value, diag.List) { return p.Variables[setting.Name], nil }
	})))
}

func open(declare func(*infra.Scope), options Options, more ...synth.Option) (*Stack, error) {
	graph, err := synth.Synth(declare, append(more, synth.Dir(options.Dir), synth.Workspace(options.Workspace), synth.Settings(options.Vars))...)
	if err != nil {
		return nil, err
	}
	sealed := (*program.Sealed)(graph)
	sealed.Config().Encryption = sealed.Config().Encryption.Under(options.Key)
	vars, err := variables(sealed.Config(), options.Vars)
	if err != nil {
		return nil, err
	}
	warn := func(warning diag.Diagnostic) {
		if options.Warn != nil {
			options.Warn(warning.Error())
		}
	}
	for _, warning := range sealed.Warnings() {
		warn(warning)
	}
	return &Stack{sealed.Config(), engine.New(sealed.Config(), engine.Options{
		Dir: options.Dir, PluginDir: options.PluginDir, Workspace: options.Workspace, Vars: vars,
		Parallelism: options.Parallelism, LockTimeout: options.LockTimeout, Warn: warn,
		Backend: options.Backend, CheckStore: options.checkStore,
	}), declare, options}, nil
}

// Validate has the providers check the program. It reads no state and configures no provider.
func (s *Stack) Validate(ctx context.Context) error { return s.session.Validate(ctx) }

// Plan reads the objects and works out what Apply would do in its first round. It changes nothing.
func (s *Stack) Plan(ctx context.Context, options ...Option) (*Plan, error) {
	return s.plan(ctx, plan.Normal, options)
}

// PlanDestroy works out what Destroy would do. It changes nothing.
func (s *Stack) PlanDestroy(ctx context.Context, options ...Option) (*Plan, error) {
	return s.plan(ctx, plan.Destroy, options)
}

func (s *Stack) plan(ctx context.Context, mode plan.Mode, options []Option) (*Plan, error) {
	r, err := newRequest(mode, options)
	if err != nil {
		return nil, err
	}
	makePlan := s.session.Plan
	if r.unlocked {
		makePlan = s.session.PlanUnlocked
	}
	made, err := makePlan(ctx, r.Request)
	if err != nil {
		return nil, err
	}
	p := &Plan{made, s.program}
	return p, r.review(p)
}

// Apply makes the objects match the program, in as many rounds as that takes.
// After an error the result, which is never nil, counts what was done and saved.
func (s *Stack) Apply(ctx context.Context, options ...Option) (*Result, error) {
	return s.apply(ctx, plan.Normal, options)
}

// Destroy deletes the objects, dependents first. The result is as Apply's.
func (s *Stack) Destroy(ctx context.Context, options ...Option) (*Result, error) {
	return s.apply(ctx, plan.Destroy, options)
}

// Refresh makes the state and the outputs match the objects, and changes no object. The result is as Apply's.
func (s *Stack) Refresh(ctx context.Context, options ...Option) (*Result, error) {
	return s.apply(ctx, plan.RefreshOnly, options)
}

func (s *Stack) apply(ctx context.Context, mode plan.Mode, options []Option) (*Result, error) {
	r, err := newRequest(mode, options)
	if err != nil {
		return &Result{}, err
	}
	if r.unlocked {
		return &Result{}, errors.New("a run that writes always locks the state; SkipLock fits only Plan and PlanDestroy")
	}
	result, err := s.session.Apply(ctx, r.Request, func(p *plan.Plan) error { return r.review(&Plan{p, s.program}) })
	return newResult(result), err
}

// ApplyPlan does what a plan from Plan, PlanDestroy or LoadPlan says, and nothing else: deferred work
// is left, and listed in the result, which is otherwise as Apply's. It refuses if the program,
// the variables, the state or the providers have changed since.
func (s *Stack) ApplyPlan(ctx context.Context, p *Plan) (*Result, error) {
	if err := p.standsAlone(); err != nil {
		return &Result{}, err
	}
	planned, err := s.asPlanned(p.plan)
	if err != nil {
		return &Result{}, err
	}
	result, err := planned.session.ApplySaved(ctx, p.plan)
	return newResult(result), err
}

// LoadPlan reads a plan that Plan.Save or the command line saved.
func (s *Stack) LoadPlan(path string) (*Plan, error) {
	loaded, err := s.session.LoadPlan(context.Background(), path)
	if err != nil {
		return nil, err
	}
	p := &Plan{plan: loaded}
	if planned, err := s.asPlanned(loaded); err == nil && planned.session.Made(loaded) {
		p.program = planned.program
	}
	return p, nil
}

// Import adopts an existing object at an address that the program declares. It changes only the state.
func (s *Stack) Import(ctx context.Context, address, id string) error {
	to, err := addrs.ParseInstance(address)
	if err != nil {
		return err
	}
	return s.session.Import(ctx, to, id)
}

// Outputs returns the outputs in the state. It takes no lock and starts no provider.
func (s *Stack) Outputs(ctx context.Context) (Outputs, error) {
	values, err := s.session.Outputs(ctx)
	return Outputs{values}, err
}

// Resources lists the addresses of the instances in the state, those of data sources too,
// in order. It takes no lock and starts no provider.
func (s *Stack) Resources(ctx context.Context) ([]string, error) {
	instances, err := s.session.List(ctx)
	return spell(instances), err
}

func spell[T fmt.Stringer](items []T) []string {
	var texts []string
	for _, item := range items {
		texts = append(texts, item.String())
	}
	return texts
}
