// Package job is what planning and applying share: the program with its
// variables, its providers and its reporter.
package job

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/engine/pool"
	"github.com/corbel-iac/corbel/runtime/internal/engine/report"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Job is one command on one program.
type Job struct {
	Config      *program.Config
	Dir         string
	Parallelism int
	Evaluator   *eval.Evaluator
	Report      *report.Reporter
	Variables   map[string]cty.Value
	// Storable is Variables as a plan may keep them. An ephemeral one is unknown if it was given, and else absent.
	Storable map[string]cty.Value
	// Unknowns serves to check what cannot be planned.
	Unknowns eval.Unknowns
	Pool     *pool.Pool
	// Keys opens other stacks' states.
	Keys *keyring.Set
	// WillApply tells that what is planned is applied by the same command.
	WillApply bool
	// Providers lists the program's configurations, then those that only stored objects use.
	Providers []*Provider

	declared map[*program.Provider]*Provider
	leases   leases
	secrets  secrets
	// The rest is by node.
	// lasting holds the named values that a round has applied with.
	lasting             []values.Named
	dependencies        []*state.Dependencies
	createBeforeDestroy []bool
}

// New analyses a program. It has neither variables nor providers yet.
func New(c *program.Config, dir string, parallelism int, reporter *report.Reporter) *Job {
	return &Job{
		Config: c, Dir: dir, Parallelism: parallelism, Evaluator: eval.New(dir), Report: reporter,
		Unknowns: eval.Unknowns{Remembered: eval.NewMemo(c)}, lasting: make([]values.Named, len(c.Nodes)),
		dependencies: closures(c), createBeforeDestroy: spreadCreateBeforeDestroy(c),
	}
}

// Run works through a graph. A task that panics fails, and the rest go on.
func (j *Job) Run(ctx context.Context, graph *schedule.Graph, run func(*schedule.Task) bool, skip func(schedule.ID)) error {
	return graph.Run(ctx, schedule.Worker{Slots: j.Parallelism, Skip: skip, Run: func(task *schedule.Task) bool {
		defer j.Report.Recover()
		return run(task)
	}})
}

// ReportAt adds problems about an object, and reports whether none is an error.
func (j *Job) ReportAt(addr addrs.Object, problems ...diag.Diagnostic) bool {
	if len(problems) == 0 {
		return true
	}
	var pos diag.Pos
	if r := j.Config.ByAddr[addr.Instance.Declaration()]; r != nil {
		if pos = r.Pos; r.Scoped {
			j.Report.Add(diag.List(problems).AsWarnings().At(pos, addr.String())...)
			return !diag.List(problems).HasErrors()
		}
	}
	return j.Report.Add(diag.List(problems).At(pos, addr.String())...)
}
