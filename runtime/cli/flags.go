package cli

import (
	"time"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/vars"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/engine/planner"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

type lockFlags struct {
	LockTimeout time.Duration `placeholder:"DURATION" help:"Wait this long for a locked state, such as 30s or 5m."`
	Lock        bool          `hidden:"" default:"true"`
}

// options starts the engine's options of a command that takes the lock.
func (f lockFlags) options(in *invocation) engine.Options {
	if !f.Lock {
		in.warn(diag.Warnf(diag.Pos{}, "--lock=false has no effect: a command that writes always locks the state").
			Mend("Use --lock-timeout to wait for another run. Only plan can do without the lock."))
	}
	return engine.Options{LockTimeout: f.LockTimeout}
}

// runFlags are those of plan, apply and destroy.
type runFlags struct {
	Target         []string    `sep:"none" placeholder:"ADDRESS" help:"Limit the run to this module, resource or instance and what it needs. Repeatable."`
	Exclude        []string    `sep:"none" placeholder:"ADDRESS" help:"Leave out this module, resource or instance and what needs it. Repeatable."`
	Refresh        refreshFlag `help:"Read each object first, to find what changed outside. --refresh=bulk does so with fewer requests, --refresh=changed reads only what would change and what that is made from, and --refresh=false trusts the state."`
	MinimalRefresh bool        `hidden:""`
	Parallelism    int         `default:"10" placeholder:"N" help:"Run at most N provider calls at once. Default: 10."`
	lockFlags
}

// modeFlags are those of plan and apply that destroy lacks.
type modeFlags struct {
	Destroy     bool     `help:"Aim at deleting every object."`
	RefreshOnly bool     `help:"Only record in the state what changed outside."`
	Replace     []string `sep:"none" placeholder:"ADDRESS" help:"Replace this instance even if it has not changed. Repeatable."`
}

func (f *runFlags) request(mode modeFlags) (engine.Request, error) {
	request := engine.Request{Refresh: planner.Refresh(f.Refresh)}
	if f.MinimalRefresh {
		if request.Refresh != planner.ReadAll && request.Refresh != planner.ReadChanged {
			return request, conflict("--minimal-refresh", "--refresh")
		}
		request.Refresh = planner.ReadChanged
	}
	switch {
	case mode.Destroy && mode.RefreshOnly:
		return request, conflict("--destroy", "--refresh-only")
	case mode.Destroy:
		request.Mode = plan.Destroy
	case mode.RefreshOnly:
		request.Mode = plan.RefreshOnly
	}
	var err error
	if request.Excludes, err = parseAll(f.Exclude, addrs.ParseTarget); err != nil {
		return request, err
	}
	if request.Targets, err = parseAll(f.Target, addrs.ParseTarget); err == nil {
		request.Replace, err = parseAll(mode.Replace, addrs.ParseInstance)
	}
	return request, err
}

func (f *runFlags) session(in *invocation, values map[string]vars.Value) (*engine.Session, error) {
	if f.Parallelism < 1 {
		return nil, diag.Errorf(diag.Pos{}, "--parallelism is %d", f.Parallelism).Mend("Give it 1 or more.")
	}
	options := f.options(in)
	options.Vars, options.Parallelism = vars.Values(values), f.Parallelism
	for name, value := range values {
		if !value.FromArgument {
			options.Ambient = append(options.Ambient, name)
		}
	}
	return in.session(options)
}

// formatFlags are those of the commands that print a plan.
type formatFlags struct {
	Format string `enum:"text,markdown" default:"text" placeholder:"FORMAT" help:"text (the default), or markdown: the plan as a comment for a pull request."`
}

func (f formatFlags) markdown() bool { return f.Format == "markdown" }

func conflict(one, other string) error {
	return diag.Errorf(diag.Pos{}, "%s and %s exclude each other", one, other).Mend("Leave one of them out.")
}

// parseAll reads addresses, and reports all that are wrong.
func parseAll[A any](texts []string, parse func(string) (A, error)) ([]A, error) {
	var parsed []A
	var problems diag.List
	for _, text := range texts {
		address, err := parse(text)
		if err != nil {
			problems = append(problems, diag.Errorf(diag.Pos{}, "%v", err).
				Mend(`"state list" prints addresses. Quote one with a key for the shell: 'files_file.page["a"]'.`))
		}
		parsed = append(parsed, address)
	}
	return parsed, problems.Err()
}
