package applier

import (
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/settings"
)

// connect configures a provider. A local one keeps the process from planning if nothing that it depends on has changed.
func (a *applier) connect(p *job.Provider) bool {
	c := &a.connections[p.Index]
	prior, isPrior := a.plan.PriorProviders[p.Addr]
	upstreamChanged := c.stale && !isPrior
	if upstreamChanged {
		a.Retire(p)
		c.stale = false
	}
	all, ok := a.Schema(p)
	if !ok {
		return false
	}
	use := job.Settings{Value: prior, Memory: a.plan.Settings[p.Addr]}
	if !isPrior {
		if use, ok = a.evaluateSettings(p, all.Provider, upstreamChanged); !ok {
			return false
		}
	}
	if fresh, renewed := a.credentials[p]; renewed && use.Value.IsKnown() {
		use.Value = settings.Renew(use.Memory, use.Value, fresh)
	}
	return a.Configure(p, use)
}

// evaluateSettings keeps a provider pointing where the plan read its objects, whatever a file or the clock says by now.
func (a *applier) evaluateSettings(p *job.Provider, block *schema.Block, upstreamChanged bool) (job.Settings, bool) {
	now, problems := a.Settings(p, block, a.table)
	planned := a.plan.Settings[p.Addr]
	if ok := a.ReportOn(p, problems); !ok || upstreamChanged || planned == "" {
		return now, ok
	}
	pinned, err := settings.Pin(planned, now.Memory, now.Value, block)
	if err != nil {
		return now, a.ReportOn(p, diag.List{diag.Errorf(diag.Pos{}, "%v", err).Mend("Plan again.")})
	}
	now.Value, now.Memory = pinned, planned
	return now, true
}
