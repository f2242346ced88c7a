package planner

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/suggest"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/engine/draft"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/report"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// DraftRequest asks for declarations of objects that the program does not have.
type DraftRequest struct {
	Type string
	// Provider is spelled NAME or NAME.ALIAS. It may be empty.
	Provider string
	// Name and ID are those of one object. Without them, the objects are listed with the NAME=VALUE pairs in Where.
	Name, ID string
	Where    []string
}

// drafter is a planner with the provider of a type, which is configured from the state.
type drafter struct {
	*planner
	set     *draft.Set
	through *job.Provider
	// strike knows the secrets of the program and of the provider's settings.
	strike func(string) string
}

// Draft finds the declarations. If the job has errors to report, some or all are missing.
func Draft(ctx context.Context, j *job.Job, stored *state.State, request DraftRequest) *draft.Set {
	d := drafter{planner: newPlanner(j, stored, Request{Mode: plan.RefreshOnly, Refresh: ReadNone}, History{}), set: &draft.Set{Type: request.Type}}
	d.matchStored(ctx)
	if request.Name != "" && !d.isFree(request.Name) || !d.choose(request) {
		return d.set
	}
	if d.observe(ctx, make([]bool, len(d.nodes)), nil, d.through); !d.reached(d.through) {
		return d.set
	}
	d.strike, d.set.Tracked = j.Report.Strike, d.trackedIDs()
	if request.Name == "" {
		d.draftListed(ctx, request.Where)
	} else if s, ok := d.about(request.Name); ok {
		if o := adopt(ctx, s, provider.ImportRequest{TypeName: request.Type, ID: request.ID}, nil); o != nil {
			if d.guardTracked(s, o, request.ID); !j.Report.Failed() {
				d.set.Drafts = []draft.Draft{d.draft(ctx, s, o, cty.StringVal(request.ID))}
			}
		}
	}
	return d.set
}

func (d drafter) address(name string) addrs.Instance {
	return addrs.Resource{Mode: addrs.Managed, Type: d.set.Type, Name: name}.Instance(addrs.NoKey)
}

func (d drafter) about(name string) (*calls.Subject, bool) {
	return d.subject(d.address(name).Current(), d.through)
}

// isFree refuses what looks like a slip for a resource that waits for its object: the next apply would create a second one.
func (d drafter) isFree(name string) bool {
	var waiting []string
	for _, r := range d.Config.Modules[0].Resources {
		if r.Addr.Mode == addrs.Managed && r.Addr.Type == d.set.Type && len(d.nodes[r.Node.Index].objects)+len(d.imports[r.Addr]) == 0 {
			waiting = append(waiting, r.Addr.Name)
		}
	}
	if hint := suggest.DidYouMean(name, slices.Values(waiting)); hint != "" {
		return d.Report.Add(noSuchInstance(d.address(name)).Mend("%s To have a declaration printed, choose a name that is less like that one.", hint))
	}
	return d.isVacant(d.address(name))
}

// choose takes the configuration that is asked for, or else the default one, or else the only one.
func (d *drafter) choose(request DraftRequest) bool {
	var candidates []*job.Provider
	var names, types []string
	for _, p := range d.Providers {
		if p.Addr.Module != addrs.Root || p.Config.Node == nil || p.Config.ForEach != nil {
			continue
		}
		all, err := d.Pool.Schema(p.Addr.Source)
		if !d.ReportOn(p, diag.FromError(err)) {
			return false
		}
		if _, err := all.Resources.Lookup(request.Type); err != nil {
			types = append(types, all.Resources.Names()...)
		} else if candidates, names = append(candidates, p), append(names, p.Addr.String()); request.Provider == p.Addr.String() ||
			request.Provider == "" && (d.through == nil || p.Addr.Alias == "") {
			d.through, d.set.Provider, d.set.Schema = p, p.Addr, all
		}
	}
	switch {
	case len(candidates) == 0:
		return d.Report.Add(diag.Errorf(diag.Pos{}, "no provider of the program has the resource type %s", request.Type).
			Mend("%s", strings.TrimSpace(suggest.DidYouMean(request.Type, slices.Values(types))+" To use another provider, pass it to infra.Configure.")))
	case d.through == nil || request.Provider == "" && d.through.Addr.Alias != "" && len(candidates) > 1:
		return d.Report.Add(diag.Errorf(diag.Pos{}, "name the provider of %s that reaches the objects", request.Type).
			Mend("Pass --provider with one of: %s", strings.Join(names, ", ")))
	}
	return true
}

func (d drafter) draft(ctx context.Context, s *calls.Subject, o *storedObject, naming cty.Value) draft.Draft {
	value := o.value()
	d.Report.Conceal(value)
	return draft.Of(ctx, s, o.object, naming, func(text string) string { return report.Strike(d.strike(text), value) })
}

// storedID is the attribute "id", or empty.
func storedID(stored *state.Object) string {
	var attributes struct{ ID string }
	_ = json.Unmarshal(stored.Attributes, &attributes) // One that is no string is none.
	return attributes.ID
}

// trackedIDs is for Set.Tracked. An object that only adds to another, such as a bucket's policy, often has that one's ID.
func (d drafter) trackedIDs() map[string]string {
	tracked := map[string]string{}
	for _, o := range d.objects {
		if id := storedID(o.stored); id != "" && o.provider == d.through {
			if _, shared := tracked[id]; shared {
				tracked[id] = ""
			} else {
				tracked[id] = o.addr.Instance.String()
			}
		}
	}
	return tracked
}
