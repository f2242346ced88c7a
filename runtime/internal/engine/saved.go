package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/engine/digest"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/planner"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

func (s *Session) workspace() string { return cmp.Or(s.options.Workspace, store.DefaultWorkspace) }

func (s *Session) basis(j *job.Job) plan.Basis {
	return plan.Basis{Program: digest.Of(s.config), Workspace: s.workspace(), Providers: packages(j)}
}

func packages(j *job.Job) map[string]string {
	described := map[string]string{}
	for _, pkg := range j.Pool.Packages() {
		described[pkg.Source.String()] = strings.TrimSpace(pkg.Version + " " + pkg.Hash)
	}
	return described
}

// Made reports whether a plan was made from this session's program.
func (s *Session) Made(p *plan.Plan) bool { return p.Basis.Program == digest.Of(s.config) }

// withSettings adds the settings to the variables, as a saved plan holds them.
func (s *Session) withSettings(variables map[string]cty.Value) map[string]cty.Value {
	inputs := maps.Clone(variables)
	for _, setting := range s.config.Environment.Settings {
		inputs[setting.Name] = setting.Value
	}
	return inputs
}

// OtherSetting names a setting of which a plan holds another value than the program was run with, or is empty.
func (s *Session) OtherSetting(p *plan.Plan) string {
	for _, setting := range s.config.Environment.Settings {
		if then, planned := p.Variables[setting.Name]; planned && !then.RawEquals(setting.Value) {
			return setting.Name
		}
	}
	return ""
}

func stale(format string, args ...any) diag.Diagnostic {
	return diag.Errorf(diag.Pos{}, "the saved plan is stale: "+format, args...).Mend("Nothing was changed. Make a new plan.")
}

// ApplySaved applies one round that was planned earlier, unless the program, the state or the providers
// have changed since, or Options.Vars gives a variable another value. The result is never nil.
func (s *Session) ApplySaved(ctx context.Context, p *plan.Plan) (*plan.Result, error) {
	result, j := &plan.Result{}, s.newJob()
	if err := s.checkProtected(p); err != nil {
		return result, err
	}
	switch setting := s.OtherSetting(p); {
	case p.Basis.Workspace != s.workspace():
		return result, diag.List{diag.Errorf(diag.Pos{}, "the saved plan was made for the workspace %q, not %q", p.Basis.Workspace, s.workspace()).
			Mend("Nothing was changed. To apply it there, choose that workspace, as with --workspace.")}
	case setting != "":
		return result, diag.List{stale("it was made with another value of the setting %q", setting)}
	case !s.Made(p):
		return result, diag.List{stale("the program has changed since it was made")}
	}
	s.restoreVariables(j, p)
	if err := verdict(ctx, j); err != nil {
		return result, err
	}
	return result, s.withLock(ctx, "apply", func(session *store.Session, stored *state.State) error {
		if stored.Lineage != p.State.Lineage || stored.Serial != p.State.Serial || p.Basis.State != "" && p.Basis.State != contentOf(stored) {
			return diag.List{stale("the state has changed since it was made")}
		}
		return s.withProviders(ctx, j, planner.StoredSources(s.config, stored), func() error {
			j.Recall(stored)
			checkProviders(j, p)
			if !j.Report.Failed() && slices.ContainsFunc(p.Changes, func(c *plan.Change) bool { return !fits(j, p, c) }) {
				j.Report.Add(stale("its changes do not fit the program"))
			}
			if err := verdict(ctx, j); err != nil {
				return err
			}
			_, err := applyRound(ctx, j, p, session, result)
			result.Remaining = p.Deferred
			return err
		})
	})
}

func (s *Session) explicitVariables() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.options.Vars)), func(name string) bool { return slices.Contains(s.options.Ambient, name) })
}

// restoreVariables takes the plan's values, and refuses others.
func (s *Session) restoreVariables(j *job.Job, p *plan.Plan) {
	given := map[string]cty.Value{}
	maps.Copy(given, p.Variables)
	for name, value := range s.options.Vars {
		// What an argument overrode when the plan was made is not a change.
		if !slices.Contains(s.options.Ambient, name) || !slices.Contains(p.FromArguments, name) {
			given[name] = value
		}
	}
	for _, variable := range s.config.Variables {
		if !variable.Ephemeral {
			continue
		}
		if value, isGiven := s.options.Vars[variable.Name]; isGiven {
			given[variable.Name] = value
		} else if _, wasGiven := p.Variables[variable.Name]; wasGiven {
			j.Report.Add(diag.Errorf(variable.Pos, "the plan was made with a value for it, but keeps none, since it is ephemeral").On(variable.Node.ID, "").
				Mend("Give it again, with --var %s=VALUE, with --var-file, or in TF_VAR_%[1]s.", variable.Name))
		}
	}
	j.SetVariables(given)
	for _, variable := range s.config.Variables {
		if variable.Ephemeral {
			continue
		}
		now, _ := objchange.Unmark(j.Variables[variable.Name])
		then, planned := p.Variables[variable.Name]
		if planned {
			then, _ = objchange.Unmark(then)
		}
		if now.IsKnown() && (!planned || !objchange.Equal(now, then)) {
			j.Report.Add(stale("it was made with another value of the variable %q", variable.Name))
		}
	}
}

func checkProviders(j *job.Job, p *plan.Plan) {
	for source, now := range packages(j) {
		if then := p.Basis.Providers[source]; then != now {
			j.Report.Add(stale("provider %s has changed since it was made, from %q to %q", source, then, now))
		}
	}
}

// fits reports whether a change has all that the applier takes for granted.
func fits(j *job.Job, p *plan.Plan, c *plan.Change) bool {
	r := j.Config.ByAddr[c.Addr.Instance.Declaration()]
	declared := r != nil && !r.IsEphemeral() && r.Fits(c.Addr.Instance) && (r.Addr.Mode == addrs.Data) == (c.Action == plan.Read)
	switch stored := p.State.Objects[c.Addr] != nil; c.Action {
	case plan.NoOp, plan.Forget:
		return stored
	case plan.Create, plan.Read:
		return declared && (r.ProviderKey == nil || j.ProviderAt(c.Provider) != nil)
	case plan.Delete:
		return stored && j.ProviderAt(c.Provider) != nil
	default:
		return stored && declared && j.ProviderAt(c.Provider) != nil
	}
}
