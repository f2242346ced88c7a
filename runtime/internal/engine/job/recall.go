package job

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/engine/settings"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Recall brings back the configurations that the program has dropped, from what their objects remember.
// If those disagree one is chosen, and the objects that it does not find stop the run.
func (j *Job) Recall(stored *state.State) {
	type memory struct {
		addr     addrs.ProviderConfig
		settings state.Settings
	}
	seen := map[memory]bool{}
	for _, object := range stored.Objects {
		m := memory{object.Provider, object.Settings}
		if m.settings == "" || seen[m] {
			continue
		}
		seen[m] = true
		pkg := j.Pool.Package(m.addr.Source)
		if pkg == nil || len(settings.Secrets(m.settings)) > 0 {
			continue
		}
		p := j.ProviderAt(m.addr)
		if p == nil {
			m.addr.Source = pkg.Source
			p = j.addProvider(m.addr, &program.Provider{Addr: m.addr})
		}
		if p.Config.Node == nil {
			p.recalled = max(p.recalled, m.settings)
		}
	}
}

// ProviderFor returns the configuration for an object that the program no longer declares. It is nil
// if the program has dropped that too, and it cannot be brought back with the same credentials.
func (j *Job) ProviderFor(object *state.Object) *Provider {
	p := j.ProviderAt(object.Provider)
	switch {
	case p == nil:
		return nil
	case p.Config.Node == nil && len(settings.Secrets(object.Settings)) > 0:
		return nil
	default:
		return p
	}
}
