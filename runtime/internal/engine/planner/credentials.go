package planner

import (
	"cmp"
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/settings"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// Credentials reads again the data sources that give secret settings to the providers which a plan
// needs, since a token may have run out by now, and works out the ephemeral settings of the providers that only
// delete. What it opens stays open for the apply. In the settings that it returns, the rest may be unknown.
func Credentials(ctx context.Context, j *job.Job, round *plan.Plan) map[*job.Provider]cty.Value {
	used, changing := map[addrs.ProviderConfig]bool{}, map[addrs.Declaration]bool{}
	for _, change := range round.Changes {
		if change.Action != plan.NoOp {
			used[change.Provider], changing[change.Addr.Instance.Declaration()] = true, true
		}
	}
	selected := make([]bool, len(j.Config.Nodes))
	var renewed []*job.Provider
	for _, provider := range j.Providers {
		if !used[provider.Addr] {
			continue
		}
		planned, prior := round.PriorProviders[provider.Addr]
		all, renews := sourcesOf(provider), false
		for _, name := range settings.Secrets(round.Settings[provider.Addr]) {
			// The apply itself opens ephemeral resources for the other providers, and reads what it changes in its turn.
			from := cmp.Or(all[name], &sources{})
			inTurn := !prior && (from.ephemeral || slices.ContainsFunc(slices.Concat(from.data, from.managed),
				func(n *program.Node) bool { return changing[n.Resource.Addr] }))
			leftOut := prior && planned.Type().HasAttribute(name) && !planned.GetAttr(name).IsKnown()
			if !leftOut && (len(from.data) == 0 || inTurn) {
				continue
			}
			for _, edge := range provider.Config.Node.Edges {
				selected[edge.To.Index] = selected[edge.To.Index] || settingOf(edge) == name || repeats(edge)
			}
			renews = true
		}
		if renews {
			renewed = append(renewed, provider)
		}
	}
	if len(renewed) == 0 {
		return nil
	}
	j.Report.StartPhase(plan.Planning, round.Round, 0)
	defer j.Report.EndPhase()
	defer j.RetireRemote()
	// The plan's state has had its moves, as that of a later round has.
	p := newPlanner(j, round.State.Clone(), Request{Refresh: ReadNone}, History{round: 1})
	p.renewing = true
	p.matchStored(ctx)
	table, fresh := p.observe(ctx, selected, nil), map[*job.Provider]cty.Value{}
	for _, provider := range renewed {
		if all, ok := j.Schema(provider); ok && !j.Report.Failed() {
			evaluated, problems := j.Settings(provider, all.Provider, table)
			if j.ReportOn(provider, problems) && evaluated.Value.IsKnown() {
				fresh[provider] = evaluated.Value
			}
		}
	}
	return fresh
}
