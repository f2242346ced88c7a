package planner

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/settings"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// redirected reports whether an object's provider may now point somewhere else. The state is then not to be trusted.
func redirected(o *storedObject) bool {
	return o.stored.Provider.Alias != o.provider.Addr.Alias || len(settings.Compare(o.stored.Settings, o.provider.InUse)) > 0
}

// doubt is a reason to think that objects which a provider does not find still exist.
type doubt struct {
	provider *job.Provider
	// reason continues "provider P does not find X, and". remedy is the way on that keeps the objects.
	reason, remedy string
}

// guardMissing stops a run that cannot be sure that the objects which it did not find are gone.
func (p *planner) guardMissing(context.Context) {
	doubts, lapsed := map[doubt][]addrs.Instance{}, map[*job.Provider][]string{}
	for _, o := range p.objects {
		if o.missing == nil || p.replace[o.addr.Instance] {
			continue
		}
		if _, known := lapsed[o.provider]; !known {
			lapsed[o.provider] = p.lapsing(o.provider)
		}
		if d, ok := p.doubtAbout(o, lapsed[o.provider]); ok {
			doubts[d] = append(doubts[d], o.addr.Instance)
		}
	}
	for d, instances := range doubts {
		slices.SortFunc(instances, addrs.Instance.Compare)
		var names, quoted []string
		for _, instance := range slices.Compact(instances) {
			names, quoted = append(names, instance.String()), append(quoted, state.Quote(instance.String()))
		}
		p.ReportOn(d.provider, diag.List{diag.Errorf(diag.Pos{}, "provider %s does not find %s, and %s", d.provider.Addr, some(names), d.reason).Mend(
			"What is not found may still exist, so the run stops here. %s\n"+
				"If it is gone, or may be left behind, let it go with: state rm %s", d.remedy, strings.Join(quoted, " "))})
	}
}

func (p *planner) doubtAbout(o *storedObject, lapsed []string) (doubt, bool) {
	old := o.missing
	differences := settings.Compare(old.Settings, o.provider.InUse)
	explained := !slices.ContainsFunc(differences, func(d settings.Difference) bool { return !d.Lapsed && !slices.Contains(lapsed, d.Name) })
	switch {
	case !explained:
		var changes []string
		for _, difference := range differences {
			changes = append(changes, difference.String())
		}
		reason := "its settings have changed: " + strings.Join(changes, "; ")
		if old.Provider.Alias != o.provider.Addr.Alias {
			reason = fmt.Sprintf("its settings differ from those of provider %s, which was used before: %s", old.Provider, strings.Join(changes, "; "))
		}
		return doubt{o.provider, reason, "Restore the old settings to go on.\nTo move objects, destroy them under the old settings first."}, true
	case o.addr.Deposed == "" && (o.resource == nil && old.PreventDestroy || o.resource != nil && o.resource.Lifecycle.PreventDestroy):
		return doubt{o.provider, "PreventDestroy is set", "Check that the environment names the right account, profile and region."}, true
	case old.Settings != "":
		return doubt{}, false
	case old.Provider.Alias != o.provider.Addr.Alias:
		return doubt{o.provider, fmt.Sprintf("provider %s was used before", old.Provider), "Use that provider again to go on."}, true
	case (o.resource == nil || o.keyed()) && !o.provider.Config.Declared && len(p.connections[o.provider.Index].schema.Provider.Attributes) > 0:
		return doubt{o.provider, "the program does not configure it", "If it used to, restore its infra.Configure call until its objects are deleted."}, true
	default:
		return doubt{}, false
	}
}

// lapsing names the settings of a provider that come from a resource which is gone, or which this round replaces.
func (p *planner) lapsing(provider *job.Provider) []string {
	sources := sourcesOf(provider)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(sources)), func(name string) bool {
		gone, replaced := p.fateOf(sources[name].managed)
		return !gone && len(replaced) == 0
	})
}

// unreachable explains why an object that the program has dropped has no provider.
func unreachable(object *state.Object) diag.Diagnostic {
	problem := diag.Errorf(diag.Pos{}, "it cannot be deleted without provider %s, which the program no longer declares",
		spell(object.Provider))
	why := "The state does not have that provider's settings."
	if secrets := settings.Secrets(object.Settings); len(secrets) > 0 {
		why = "The state leaves out that provider's secret settings: " + strings.Join(secrets, ", ") + "."
	}
	return problem.Mend("%s Keep it declared until its objects are deleted.\nTo leave the object in place, use infra.Forget or state rm.", why)
}
