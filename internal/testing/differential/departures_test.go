//go:build acceptance

package differential

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
)

// Each departure here is listed in docs/differences.md.

// departure names what keeps OpenTofu from judging the step, if the step does have what it takes.
func (v *verdict) departure() string {
	said := func(text string) bool { return v.theirs.err != nil && strings.Contains(v.theirs.err.Error(), text) }
	switch {
	// A cycle without a delete would be one in the export.
	case said("Cycle:") && said("(destroy"):
		return "a cycle among deletes"
	case said("Moved resource instances excluded by targeting") && v.run.target != "":
		return "a move outside the target"
	case said("no change found") && v.design.hasEmptyTrigger():
		return "a trigger without instances"
	case v.stopsForProtected():
		return "a protected object that is not found"
	case v.ours.plan != nil && len(v.ours.plan.DeferredChanges) > 0:
		return "a trigger that is not known until apply"
	case v.firesOnMarks():
		return "a trigger whose object only changes its marks"
	case v.run.mode == destroy && v.design.forgets != nil:
		return "a forget in a destroy"
	case slices.ContainsFunc(stepsOf(v.ours.plan, v.prior), v.leavesDeposed):
		return "a deposed object beside the target"
	case slices.ContainsFunc(stepsOf(v.ours.plan, v.prior), v.skipsPlanned):
		return "a planned change beside the target"
	case slices.ContainsFunc(stepsOf(v.ours.plan, v.prior), v.dropsInheritance):
		return "create_before_destroy from outside the target"
	case slices.ContainsFunc(v.design.items, v.readsLate):
		return "a data source that waits for more"
	default:
		return ""
	}
}

// stopsForProtected reports whether Corbel has stopped because an object of the protected item is gone.
func (v *verdict) stopsForProtected() bool {
	if v.design.protected == nil || v.ours.err == nil || !strings.Contains(v.ours.err.Error(), "PreventDestroy is set") {
		return false
	}
	return slices.ContainsFunc(v.prior.Resources, func(r *storedResource) bool {
		return slices.Contains(v.followMoves([]string{r.address()}), v.design.address(v.design.protected)) &&
			slices.ContainsFunc(r.Instances, func(o *storedObject) bool { return !v.ours.has(o.Attributes["id"]) })
	})
}

// readsLate reports whether only OpenTofu postpones a read, for a change further up than what it links to in another module.
func (v *verdict) readsLate(it *item) bool {
	read := action("read", v.design.address(it), "", "read_because_dependency_pending")
	if v.ours.plan == nil || !slices.Contains(v.theirs.actions, read) ||
		slices.ContainsFunc(v.ours.plan.ResourceChanges, func(c *tfjson.ResourceChange) bool { return c.Address == v.design.address(it) }) {
		return false
	}
	return slices.ContainsFunc(v.design.liveLinks(it), func(l link) bool {
		upstream := v.design.dependencies()[v.design.address(l.to)]
		return l.to.module != it.module && slices.ContainsFunc(v.ours.plan.ResourceChanges, func(c *tfjson.ResourceChange) bool {
			return !c.Change.Actions.NoOp() && slices.Contains(upstream, instanceKey.ReplaceAllString(c.Address, ""))
		})
	})
}

func (d *design) hasEmptyTrigger() bool {
	return slices.ContainsFunc(d.items, func(it *item) bool {
		return slices.ContainsFunc(d.liveLinks(it), func(l link) bool { return l.via == trigger && len(l.to.instanceNames()) == 0 })
	})
}

// leavesDeposed reports whether OpenTofu never tried to delete the old object of a resource that the target only pulls in.
func (v *verdict) leavesDeposed(s *step) bool {
	_, old := v.theirs.state.find(s.subject)
	return v.run.mode == normal && v.run.target != "" && s.resource != v.run.target && s.op == recorder.Delete &&
		old != nil && old.Deposed != "" && !v.theirs.failed(recorder.Delete, s.subject)
}

// skipsPlanned reports whether OpenTofu planned a change to what the target only pulls in, and then succeeded without making it.
func (v *verdict) skipsPlanned(s *step) bool {
	planned := slices.ContainsFunc(v.theirs.actions, func(line string) bool {
		return instanceKey.ReplaceAllString(strings.Fields(line)[1], "") == s.resource
	})
	return v.run.mode == normal && v.run.target != "" && s.resource != v.run.target && planned &&
		v.theirs.err == nil && v.ours.started(s) >= 0 && v.theirs.started(s) < 0
}

// dropsInheritance reports whether a targeted OpenTofu deleted an object first that only inherits create_before_destroy.
func (v *verdict) dropsInheritance(s *step) bool {
	if v.run.target == "" || s.replacement == nil || v.design.asksToCreateFirst(s.resource) || !v.design.inheritsCreateFirst(s.resource) {
		return false
	}
	deleted, created := v.theirs.started(s), v.theirs.started(s.replacement)
	return deleted >= 0 && (created < 0 || deleted < created)
}

// started is the place of a step in the log, or -1.
func (o *outcome) started(s *step) int {
	return slices.IndexFunc(o.calls, func(call recorder.Call) bool { return stepOf(call).String() == s.String() })
}
