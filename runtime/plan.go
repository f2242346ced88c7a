package runtime

import (
	"bytes"
	"errors"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
	"github.com/corbel-iac/corbel/runtime/internal/render/markdown"
	"github.com/corbel-iac/corbel/runtime/internal/render/tfformat"
)

// Plan is one round of work. It comes from a Stack: the zero value is of no use.
type Plan struct {
	plan *plan.Plan
	// program is nil for a plan that was made from another.
	program *program.Config
}

// Action is what happens to an object.
type Action string

// The actions.
const (
	// NoOp is the action of an object that is only moved or imported.
	NoOp   Action = "no-op"
	Create Action = "create"
	// Read is the action of a data source that cannot be read until apply.
	Read   Action = "read"
	Update Action = "update"
	Delete Action = "delete"
	// DeleteThenCreate is a replacement.
	DeleteThenCreate Action = "delete-then-create"
	// CreateThenDelete is a replacement under infra.CreateBeforeDestroy.
	CreateThenDelete Action = "create-then-delete"
	// Forget drops an object from the state and leaves it in place.
	Forget Action = "forget"
	// CreateThenForget replaces an object that OpenTofu has stored as never to be deleted.
	CreateThenForget Action = "create-then-forget"
)

// Deletes reports whether the action destroys an object, as a replacement does too.
func (a Action) Deletes() bool { return a == Delete || a == DeleteThenCreate || a == CreateThenDelete }

// Empty reports whether there is nothing to do. Deferred work and changed outputs count.
func (p *Plan) Empty() bool { return p.plan.Empty() }

// Changes lists, by address, the objects that are acted on, moved or imported.
func (p *Plan) Changes() []Change { return changesOf(p.plan.Changes) }

// Drift lists the objects that were changed (Update) or deleted (Delete) outside the program.
func (p *Plan) Drift() []Change { return changesOf(p.plan.Drift) }

// Unread is how many objects [RefreshChanged] took from the state without reading them.
func (p *Plan) Unread() int { return p.plan.Unread }

// Deferral is a resource that cannot be planned until a round is applied.
type Deferral struct {
	// Address is the resource's, without an instance key.
	Address string
	// WaitsFor lists the nearest resources whose results it needs.
	WaitsFor []string
}

// Deferred lists, by address, the work that is left to later rounds.
func (p *Plan) Deferred() []Deferral { return deferralsOf(p.plan.Deferred) }

func deferralsOf(deferred []*plan.Deferred) []Deferral {
	var deferrals []Deferral
	for _, d := range deferred {
		deferrals = append(deferrals, Deferral{Address: d.Addr.String(), WaitsFor: spell(d.WaitsFor)})
	}
	return deferrals
}

// String is the plan as the command line prints it, with secrets masked.
func (p *Plan) String() string { return human.PlanText(p.plan) }

// Markdown is the plan as a comment for a pull request, with secrets masked. It has at most 60,000 bytes, and says what was cut.
func (p *Plan) Markdown() string { return markdown.Plan(p.plan) }

// JSON is the plan in Terraform's format 1.2, which holds secrets in clear.
func (p *Plan) JSON() ([]byte, error) {
	var document bytes.Buffer
	err := tfformat.WritePlan(&document, p.plan, p.program)
	return document.Bytes(), err
}

// Save writes the plan to a file for LoadPlan or the command line.
// It holds secrets, so only its owner can read it. A relative path
// starts in this process's directory, not in Options.Dir.
func (p *Plan) Save(path string) error {
	if err := p.standsAlone(); err != nil {
		return err
	}
	return plan.Save(path, p.plan)
}

// standsAlone refuses a plan that cannot be saved or applied by itself.
func (p *Plan) standsAlone() error {
	switch {
	case p == nil || p.plan == nil:
		return errors.New("there is no plan; make one with Plan, PlanDestroy or LoadPlan, and check its error")
	case p.plan.Basis.Program == "":
		return errors.New("a plan that Apply, Destroy or Refresh gave to Review belongs to that run; make one with Plan or PlanDestroy")
	default:
		return nil
	}
}

// Result is what a run did, over all of its rounds.
type Result struct {
	// A replacement counts as one added and one destroyed.
	Added, Changed, Destroyed  int
	Imported, Moved, Forgotten int
	// Rounds counts the plans that were applied, in whole or in part.
	Rounds int
	// Deferred is the work that ApplyPlan has left for another plan.
	Deferred []Deferral
	// Outputs are those in the state after the last round.
	Outputs Outputs
}

func newResult(r *plan.Result) *Result {
	return &Result{
		Added: r.Counts.Add, Changed: r.Counts.Change, Destroyed: r.Counts.Destroy,
		Imported: r.Counts.Import, Moved: r.Counts.Move, Forgotten: r.Counts.Forget,
		Rounds: r.Rounds, Deferred: deferralsOf(r.Remaining), Outputs: Outputs{r.Outputs},
	}
}
