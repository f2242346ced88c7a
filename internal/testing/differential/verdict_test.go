//go:build acceptance

package differential

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// verdict compares what the engines made of one step.
type verdict struct {
	run          run
	design       *design
	prior        *stateFile
	ours, theirs outcome
	// owed lists the instances that OpenTofu is told to replace, since only Corbel fires their triggers.
	owed  []string
	steps []*step

	// refusal is why only one engine takes the step at all.
	refusal string
	// departure names the first one that the step has, and concerned holds the items that all of them may touch.
	departure string
	concerned map[string]bool
	// excused tells that the engines did differ about one of those.
	excused bool
	// allowed names an allowance for each record of the state that needed one.
	allowed []string
}

// analyse finds what OpenTofu cannot judge.
func (v *verdict) analyse() {
	v.steps, v.concerned = stepsOf(v.ours.plan, v.prior), map[string]bool{}
	if v.refusal = v.refused(); v.refusal == "" {
		v.findDepartures()
	}
}

// whole reports, once the differences are listed, whether OpenTofu has judged every object of the step.
func (v *verdict) whole() bool { return v.refusal == "" && !v.excused }

func (v *verdict) String() string {
	return fmt.Sprintf("Corbel: %v\n%s\n\nOpenTofu: %v\n%s\n\nplanned:\n%s\n\nprior state:\n%s",
		v.ours.err, v.ours.log(), v.theirs.err, v.theirs.log(), strings.Join(v.theirs.actions, "\n"), v.prior.outline())
}

// failure names the cause of an error, if it is one that the step has planted.
func (v *verdict) failure(err error) string {
	switch {
	case err == nil:
		return "none"
	case strings.Contains(err.Error(), "injected failure"):
		return "injected"
	case v.design.protected != nil && (strings.Contains(err.Error(), "PreventDestroy") || strings.Contains(err.Error(), "prevent_destroy")):
		return "protected"
	case v.run.skipRefresh && strings.Contains(err.Error(), "the host has no object"):
		return "gone unnoticed"
	case v.strands(err):
		return "stranded"
	default:
		return unexpected
	}
}

const unexpected = "unexpected"

func (v *verdict) differences() []string {
	found := differ("order", v.ours.violations(v.prior, v.design), nil)
	if v.failure(v.ours.err) == unexpected {
		found = append(found, "Corbel failed for a reason that the step did not plant")
	}
	if v.refusal != "" {
		return found
	}
	ours, theirs := v.failure(v.ours.err), v.failure(v.theirs.err)
	// A call that only one engine makes may be the one that fails.
	if ours != theirs && (theirs == unexpected || !v.onlyConcernedFailed()) {
		found = append(found, differ("failure", []string{ours}, []string{theirs})...)
	}
	var lines []string
	if v.ours.plan != nil {
		lines = differ("actions", v.actionsOf(v.ours.plan), v.theirActions())
		if v.theirs.plan != nil {
			lines = append(lines, differ("plan", v.planFacts(v.ours.plan), v.planFacts(v.theirs.plan))...)
		}
	}
	// That OpenTofu keeps to the same rules shows that they are the right ones.
	lines = slices.Concat(lines, differ("order", nil, v.theirViolations()), differ("world", v.ours.world, v.theirs.world), v.compareStates())
	lines = slices.DeleteFunc(lines, v.listsLateRead)
	unexcused := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return v.concerned[itemOf(line)] })
	v.excused = ours != theirs || len(unexcused) < len(lines)
	return append(found, unexcused...)
}

func differ(what string, ours, theirs []string) (found []string) {
	for _, line := range without(ours, theirs) {
		found = append(found, what+", only Corbel:   "+line)
	}
	for _, line := range without(theirs, ours) {
		found = append(found, what+", only OpenTofu: "+line)
	}
	return found
}

var itemName = regexp.MustCompile(`\b(r\d+|` + anchor + `)`)

// itemOf names the item that an address, an object's name, an ID or a line that starts with one is about.
func itemOf(text string) string { return itemName.FindString(text) }

func action(verb, address, previous, reason string) string {
	// OpenTofu gives a trigger as the reason for an object that does not exist yet, too, and moves one that is gone.
	if verb == "create" {
		reason, previous = "", ""
	}
	// It also says where a data source was before its module moved.
	if previous != "" && verb != "read" {
		address += " from " + previous
	}
	return strings.TrimSpace(verb + " " + address + " " + reason)
}

// actionsOf spells a plan as OpenTofu's stream does.
func (v *verdict) actionsOf(plan *tfjson.Plan) (actions []string) {
	reasons := strings.NewReplacer("replace_because_", "", "replace_by_request", "requested", "replace_by_triggers", "replace_triggered_by")
	for _, c := range plan.ResourceChanges {
		verb, previous := string(c.Change.Actions[0]), c.PreviousAddress
		// In the other modes OpenTofu moves objects without saying so.
		if v.run.mode != normal {
			previous = ""
		}
		switch {
		case c.Change.Actions.Replace():
			verb = "replace"
		case v.isGoneForget(c):
			continue
		case c.Change.Actions.Forget():
			verb = "remove"
		case !c.Change.Actions.NoOp():
		case previous != "":
			verb = "move"
		case c.Change.Importing != nil:
			verb = "import"
		default:
			continue
		}
		reason := reasons.Replace(string(c.ActionReason))
		if requested := action(verb, c.Address, previous, "requested"); slices.Contains(v.owed, c.Address) && slices.Contains(v.theirs.actions, requested) {
			reason = "requested"
		}
		actions = append(actions, action(verb, c.Address, previous, reason))
	}
	return actions
}

func (v *verdict) isGoneForget(c *tfjson.ResourceChange) bool {
	return c.Change.Actions.Forget() && v.forgetsGone(c.Address, c.Change.Before.(map[string]any)["id"])
}

// planFacts spells the changes of a plan in full, a line for each part.
func (v *verdict) planFacts(plan *tfjson.Plan) (lines []string) {
	add := func(subject string, change *tfjson.Change) {
		var parts map[string]any
		_ = json.Unmarshal([]byte(compact(change)), &parts)
		for name, part := range parts {
			if !strings.HasSuffix(name, "_identity") {
				lines = append(lines, subject+" "+name+": "+compact(part))
			}
		}
	}
	for _, c := range plan.ResourceChanges {
		// In a refresh, OpenTofu lists a move as drift. It also lists a deposed object that is gone.
		goneDeposed := c.DeposedKey != "" && c.Change.Actions.NoOp()
		if !goneDeposed && !v.isGoneForget(c) && !v.isIdle(string(c.Change.Actions[0]), c.Address) && (v.run.mode != refreshOnly || c.PreviousAddress == "" || !c.Change.Actions.NoOp()) {
			add(c.Address, c.Change)
		}
	}
	for name, change := range plan.OutputChanges {
		// OpenTofu's destroy also deletes outputs that were never stored.
		// It shows those of data sources as it has just read them.
		reread := slices.ContainsFunc(v.design.items, func(it *item) bool { return it.data && it.name == itemOf(name) })
		if v.settlesOutputs() && (v.run.mode != destroy || v.prior.Outputs[name] != nil && !reread) {
			add("output "+name, change)
		}
	}
	slices.Sort(lines)
	return lines
}
