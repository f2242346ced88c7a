package applier

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/runtime/internal/engine/localexec"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// quotedLines is how much of a failed command's output its error repeats.
const quotedLines = 20

// provisioners returns those that belong to the step.
func (e *execution) provisioners() []program.Provisioner {
	all := e.Config.Provisioners(e.addr().Instance.Declaration())
	return slices.DeleteFunc(slices.Clone(all), func(p program.Provisioner) bool {
		return p.OnDestroy && e.action != plan.Delete || !p.OnDestroy && e.action != plan.Create
	})
}

// recordProvisioned records a new object as tainted, runs its provisioners, and only then clears that,
// so that a crash cannot skip one. The other changes go with the first record.
func (e *execution) recordProvisioned(ctx context.Context, intent store.Intent, object *state.Object, self cty.Value, others []state.Change) bool {
	addr, tainted := e.subject.Addr, *object
	tainted.Tainted = true
	if !e.durable(e.session.Commit(intent, append(others, state.Put(addr, &tainted))...)) {
		return false
	}
	scope, _ := e.scopeOf(e.subject.Resource, addr)
	return e.provision(ctx, scope.Self(self), "The object is kept as tainted, so the next apply replaces it.") && e.record(0, state.Put(addr, object))
}

// deprovision runs the provisioners that precede a delete. As in OpenTofu, a tainted or a replaced object has none.
func (e *execution) deprovision(ctx context.Context) bool {
	if addr := e.addr(); addr.Deposed == "" && !e.plan.State.Objects[addr].Tainted {
		scope := e.Evaluator.Scope(eval.Unknowns{}).Instance(eval.Instance{Key: addr.Instance.Key}).Self(e.change.Before)
		return e.provision(ctx, scope, "The object was not deleted. The next apply runs the command again.")
	}
	return true
}

func (e *execution) provision(ctx context.Context, scope eval.Scope, consequence string) bool {
	for _, p := range e.provisioners() {
		problems := e.execute(ctx, scope, p).At(p.Pos, "")
		if problems != nil && ctx.Err() != nil {
			problems = diag.List{diag.Errorf(p.Pos, "local-exec was interrupted")}
		}
		for i := range problems {
			if p.Continue && ctx.Err() == nil {
				problems[i].Severity = diag.Warning
			} else {
				problems[i].Detail = strings.TrimSpace(problems[i].Detail + "\n" + consequence)
			}
		}
		if !e.subject.OK(problems...) {
			return false
		}
	}
	return true
}

func (e *execution) execute(ctx context.Context, scope eval.Scope, p program.Provisioner) diag.List {
	marked, problems := scope.Body(p.Body, program.LocalExec)
	if problems.HasErrors() {
		return problems
	}
	block, secrets := e.Conceal(program.LocalExec, marked)
	if !block.IsWhollyKnown() {
		return diag.List{diag.Errorf(p.Pos, "the arguments of local-exec are still not known")}
	}
	command, err := localexec.New(block, e.Dir)
	if err != nil {
		return diag.FromError(fmt.Errorf("local-exec: %w", err))
	}

	e.announce()
	var last []string
	show := func(line string) { e.Report.Output(&e.progress, e.Report.Strike(line)) }
	say := func(line string) {
		show(line)
		last = append(last[max(0, len(last)+1-quotedLines):], line)
	}
	// A command can print a secret in any form, so striking it out would not be enough.
	if len(secrets) > 0 {
		show("(the command and its output are hidden, because it is given a sensitive value)")
		say = func(string) {}
	} else if !command.Quiet {
		show(fmt.Sprintf("Running %q", command.Arguments))
	}
	if err := command.Run(ctx, say); err != nil {
		return diag.List{diag.Errorf(p.Pos, "local-exec failed: %v", err).Mend("%s", strings.Join(last, "\n"))}
	}
	return nil
}
