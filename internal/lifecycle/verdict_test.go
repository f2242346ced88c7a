//go:build acceptance

package lifecycle

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/corbel-iac/corbel/internal/testprovider"
)

// verdict compares what the engines made of one step. Each allowance that it makes is listed in docs/differences.md.
type verdict struct {
	run          run
	design       *design
	prior        *stateFile
	ours, theirs outcome
}

func (v verdict) String() string {
	return fmt.Sprintf("Corbel: %v\n%s\n\nOpenTofu: %v\n%s\n\nplanned:\n%s\n\nprior state:\n%s",
		v.ours.err, v.ours.log(), v.theirs.err, v.theirs.log(), strings.Join(v.theirs.actions, "\n"), v.prior.outline())
}

// refusal names the limit of OpenTofu's that kept it from planning, if one did and the step does reach that limit.
func (v verdict) refusal() string {
	said := func(text string) bool { return v.theirs.err != nil && strings.Contains(v.theirs.err.Error(), text) }
	switch {
	// A cycle without a delete would be one in the export.
	case said("Cycle:") && said("(destroy"):
		return "a cycle among deletes"
	case said("Moved resource instances excluded by targeting") && v.run.target != "":
		return "a move outside the target"
	case said("no change found") && v.design.hasEmptyTrigger():
		return "a trigger without instances"
	default:
		return ""
	}
}

func (d *design) hasEmptyTrigger() bool {
	return slices.ContainsFunc(d.items, func(it *item) bool {
		return slices.ContainsFunc(d.liveLinks(it), func(l link) bool { return l.via == trigger && len(l.to.instanceNames()) == 0 })
	})
}

// failure names the cause of an error, if it is one that the step has planted.
func (v verdict) failure(err error) string {
	switch {
	case err == nil:
		return "none"
	case strings.Contains(err.Error(), "injected failure"):
		return "injected"
	case v.design.protected != nil && (strings.Contains(err.Error(), "PreventDestroy") || strings.Contains(err.Error(), "prevent_destroy")):
		return "protected"
	case v.run.skipRefresh && strings.Contains(err.Error(), "the host has no object"):
		return "gone unnoticed"
	default:
		return unexpected
	}
}

const unexpected = "unexpected"

func (v verdict) differences() (found []string) {
	differ := func(what string, ours, theirs []string) {
		for _, line := range without(ours, theirs) {
			found = append(found, what+", only Corbel:   "+line)
		}
		for _, line := range without(theirs, ours) {
			found = append(found, what+", only OpenTofu: "+line)
		}
	}
	differ("order", v.ours.violations(v.ours.plan, v.prior, v.design), nil)
	if v.failure(v.ours.err) == unexpected {
		found = append(found, "Corbel failed for a reason that the step did not plant")
	}
	if v.refusal() != "" {
		return found
	}
	differ("failure", []string{v.failure(v.ours.err)}, []string{v.failure(v.theirs.err)})
	if v.ours.plan != nil {
		differ("actions", v.actionsOf(v.ours.plan), v.theirs.actions)
		if v.theirs.plan != nil {
			differ("plan", v.planFacts(v.ours.plan), v.planFacts(v.theirs.plan))
		}
	}
	// In another order, a failure spares other objects.
	if v.destroysRewired() && v.failure(v.theirs.err) == "injected" {
		return found
	}
	differ("world", v.ours.world, v.theirs.world)
	if v.run.mode == destroy && v.run.target != "" {
		// OpenTofu also refreshes what it leaves, so only the objects that exist can be compared.
		differ("state", v.ours.tracked(), v.theirs.tracked())
	} else {
		v.makeAllowances()
		differ("state", v.ours.state.facts(), v.theirs.state.facts())
	}
	// That OpenTofu keeps to the same rules shows that they are the right ones.
	if !v.destroysRewired() {
		differ("order", nil, v.theirs.violations(v.ours.plan, v.prior, v.design))
	}
	return found
}

// destroysRewired reports whether the step destroys objects whose dependencies the program
// has changed since. OpenTofu may then order them by the program, and Corbel keeps to the state.
func (v verdict) destroysRewired() bool {
	configured := v.design.dependencies()
	return v.run.mode == destroy && slices.ContainsFunc(v.prior.Resources, func(r *storedResource) bool {
		now, declared := configured[r.address()]
		return r.Mode == "managed" && slices.ContainsFunc(r.Instances, func(o *storedObject) bool { return !declared || !slices.Equal(now, o.Dependencies) })
	})
}

// settlesOutputs reports whether the step is one after which outputs and data sources must be up to date.
func (v verdict) settlesOutputs() bool {
	return v.ours.err == nil && v.run.target == "" && v.run.mode != refreshOnly
}

// makeAllowances evens out the states where they differ on purpose.
func (v verdict) makeAllowances() {
	if !v.settlesOutputs() {
		for _, state := range []*stateFile{v.ours.state, v.theirs.state} {
			state.Outputs = nil
			state.Resources = slices.DeleteFunc(state.Resources, func(r *storedResource) bool { return r.Mode == "data" })
		}
	}
	for _, resource := range v.ours.state.Resources {
		for _, ours := range resource.Instances {
			id, _ := ours.Attributes["id"].(string)
			_, theirs := v.theirs.state.find(id)
			if theirs == nil || resource.Mode == "data" {
				continue
			}
			v.allowFor(resource.address(), ours, theirs)
		}
	}
}

// allowFor gives OpenTofu's record what Corbel's is meant to have instead. That comes from
// the program or the prior state, so that a wrong value of Corbel's still shows.
func (v verdict) allowFor(address string, ours, theirs *storedObject) {
	id, _ := ours.Attributes["id"].(string)
	_, prior := v.prior.find(id)
	if prior == nil {
		prior = &storedObject{}
	}
	// OpenTofu stores an inherited flag only if the object that it comes from changes too.
	if ours.CreateFirst && v.design.inheritsCreateFirst(address) {
		theirs.CreateFirst = true
	}
	stored := v.followMoves(prior.Dependencies)
	switch {
	// OpenTofu's destroy takes both from the program first.
	case v.run.mode == destroy:
		theirs.Dependencies, theirs.CreateFirst = stored, prior.CreateFirst
	// Short of a whole apply, Corbel may keep dependencies of the state and add those of the program.
	case !v.settlesOutputs():
		allowed := slices.Concat(stored, v.design.dependencies()[address], theirs.Dependencies)
		if len(without(v.theirs.state.onlyPresent(theirs.Dependencies), ours.Dependencies))+len(without(ours.Dependencies, allowed)) == 0 {
			theirs.Dependencies = ours.Dependencies
		}
	}
	// OpenTofu loses the marks of an object that it fails to delete.
	if v.theirs.failed(testprovider.Delete, id) && len(without(spellEach(theirs.Sensitive), spellEach(ours.Sensitive))) == 0 {
		theirs.Sensitive = ours.Sensitive
	}
}

func (d *design) inheritsCreateFirst(address string) bool {
	dependencies := d.dependencies()
	return slices.ContainsFunc(d.items, func(it *item) bool {
		return it.createFirst && !it.data && slices.Contains(dependencies[d.address(it)], address)
	})
}

// followMoves renames dependencies as the step's moves do.
func (v verdict) followMoves(addresses []string) []string {
	addresses = slices.Clone(addresses)
	for _, move := range v.design.moves {
		from, to := instanceKey.ReplaceAllString(move[0], ""), instanceKey.ReplaceAllString(move[1], "")
		for i, address := range addresses {
			rest, moved := strings.CutPrefix(address, from)
			if moved && (rest == "" || rest[0] == '.') && len(v.prior.onlyPresent(addresses[i:i+1])) > 0 {
				addresses[i] = to + rest
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(addresses)))
}

// tracked spells the stored objects that exist, with their addresses.
func (o *outcome) tracked() (lines []string) {
	for _, resource := range o.state.Resources {
		for _, object := range resource.Instances {
			exists := slices.ContainsFunc(o.world, func(line string) bool { return strings.Contains(line, fmt.Sprintf(`"ID":%q`, object.Attributes["id"])) })
			if resource.Mode == "managed" && exists {
				lines = append(lines, fmt.Sprintf("%s[%s] (%s)", resource.address(), compact(object.Key), object.label()))
			}
		}
	}
	return lines
}

func (s *stateFile) onlyPresent(addresses []string) []string {
	return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool {
		return !slices.ContainsFunc(s.Resources, func(r *storedResource) bool { return r.address() == address })
	})
}

func (o *outcome) failed(op testprovider.Op, id string) bool {
	return slices.ContainsFunc(o.calls, func(call testprovider.Call) bool { return call.Failed && call.Op == op && call.ID == id })
}

func without(all, others []string) []string {
	others = slices.Clone(others)
	return slices.DeleteFunc(slices.Clone(all), func(line string) bool {
		i := slices.Index(others, line)
		if i >= 0 {
			others = slices.Delete(others, i, i+1)
		}
		return i >= 0
	})
}

func action(verb, address, previous, reason string) string {
	// OpenTofu gives a trigger as the reason for an object that does not exist yet, too.
	if verb == "create" {
		reason = ""
	}
	if previous != "" {
		address += " from " + previous
	}
	return strings.TrimSpace(verb + " " + address + " " + reason)
}

// actionsOf spells a plan as OpenTofu's stream does.
func (v verdict) actionsOf(plan *tfjson.Plan) (actions []string) {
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
		actions = append(actions, action(verb, c.Address, previous, reasons.Replace(string(c.ActionReason))))
	}
	return actions
}

// planFacts spells the changes of a plan in full, a line for each part.
func (v verdict) planFacts(plan *tfjson.Plan) (lines []string) {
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
		add(c.Address, c.Change)
	}
	for name, change := range plan.OutputChanges {
		if v.settlesOutputs() {
			add("output "+name, change)
		}
	}
	slices.Sort(lines)
	return lines
}
