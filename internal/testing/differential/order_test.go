package differential

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
)

// step is a create, an update or a delete that a plan calls for.
type step struct {
	op recorder.Op
	// subject is the name of what is created, and otherwise an ID.
	subject string
	// address has its keys. resource is the declaration, and wasAt the one in the prior state.
	address, resource, wasAt string
	module                   string
	// stored lists the dependencies in the prior state.
	stored      []string
	host        string
	deposed     bool
	createFirst bool
	replacement *step
	// hasNamesake tells that a delete is of an object whose name a new one takes at another address.
	hasNamesake bool
}

func (s *step) String() string { return string(s.op) + " " + s.subject }

var instanceKey = regexp.MustCompile(`\[[^\]]*\]`)

// declaration drops all keys from an address.
func declaration(address string) string { return instanceKey.ReplaceAllString(address, "") }

// apart reports whether two steps are in different instances of one module, between which no reference leads.
func apart(a, b *step) bool {
	return a.module != b.module && declaration(a.module) == declaration(b.module)
}

// stepsOf splits the changes of a plan into steps.
func stepsOf(plan *tfjson.Plan, prior *stateFile) (steps []*step) {
	if plan == nil {
		return nil
	}
	for _, c := range plan.ResourceChanges {
		actions := c.Change.Actions
		base := step{address: c.Address, resource: declaration(c.Address), module: c.ModuleAddress}
		if before, ok := c.Change.Before.(map[string]any); ok && c.Mode == tfjson.ManagedResourceMode {
			base.subject, base.host, base.deposed = before["id"].(string), before["host"].(string), c.DeposedKey != ""
			if resource, object := prior.find(base.subject); object != nil {
				base.wasAt, base.stored = resource.declaration(), object.Dependencies
				base.createFirst = object.CreateFirst || base.deposed
			}
		}
		var create *step
		if actions.Create() || actions.Replace() {
			create = new(base)
			create.op, create.subject = recorder.Create, c.Change.After.(map[string]any)["name"].(string)
			steps = append(steps, create)
		}
		switch {
		case actions.Update():
			base.op = recorder.Update
		case actions.Replace():
			base.op, base.replacement, base.createFirst = recorder.Delete, create, actions.CreateBeforeDestroy()
		case actions.Delete():
			base.op = recorder.Delete
		default:
			continue
		}
		steps = append(steps, &base)
	}
	for _, s := range steps {
		name := s.subject[:max(0, strings.LastIndex(s.subject, "-"))]
		s.hasNamesake = s.op == recorder.Delete && !s.deposed && slices.ContainsFunc(steps, func(other *step) bool {
			return other.op == recorder.Create && other.subject == name && other != s.replacement
		})
		s.createFirst = s.createFirst && (!s.hasNamesake || s.replacement != nil)
	}
	return steps
}

// rule says that one step must succeed before another starts.
type rule struct {
	first, then *step
	why         string
	// overlooked tells that OpenTofu may lack the rule, which comes from a deposed object or one with a namesake, or names a moved one.
	overlooked bool
}

// rulesFor lists what orders the steps, given the dependencies of the program, and the rules that had to give way.
func rulesFor(steps []*step, configured map[string][]string) (kept, given []rule) {
	var rules []rule
	aroundDelete := func(deletion, write *step, why string, overlooked bool) {
		if deletion.createFirst {
			rules = append(rules, rule{write, deletion, why + ", with create_before_destroy", overlooked})
		} else {
			rules = append(rules, rule{deletion, write, why, overlooked})
		}
	}
	// A provider that is configured from a written object can delete only after that write.
	anchorWritten := slices.ContainsFunc(steps, func(s *step) bool { return s.resource == "rec_object."+anchor && s.op != recorder.Delete })
	providerWaits := anchorWritten && slices.ContainsFunc(steps, func(s *step) bool { return s.host == anchor && s.op == recorder.Delete })
	for _, b := range steps {
		if b.replacement != nil {
			aroundDelete(b, b.replacement, "a replacement", false)
		}
		for _, a := range steps {
			wasUsed, overlooked := a.wasAt != "" && slices.Contains(b.stored, a.wasAt), b.deposed || a.wasAt != a.resource || a.hasNamesake || b.hasNamesake
			switch aDeleted, bDeleted := a.op == recorder.Delete, b.op == recorder.Delete; {
			case apart(a, b):
			case !aDeleted && !bDeleted && slices.Contains(configured[b.resource], a.resource):
				rules = append(rules, rule{a, b, "writes follow the program", false})
			case !wasUsed:
			case providerWaits && a.host != b.host:
				// Which of these gives way varies between runs of OpenTofu.
				if aDeleted && bDeleted {
					given = append(given, rule{first: b, then: a})
				}
			case aDeleted && bDeleted:
				rules = append(rules, rule{b, a, "deletes follow the state", overlooked})
			case bDeleted:
				aroundDelete(b, a, "the deleted object used the written one", overlooked)
			case aDeleted:
				aroundDelete(a, b, "the written object used the deleted one", overlooked)
			}
		}
	}
	// Where the state and the program contradict each other, a rule about a delete has to give way.
	// A dependency that only the program has need not order a delete, but can close such a cycle.
	firm := len(rules)
	for _, b := range steps {
		for _, a := range steps {
			switch {
			case b.op != recorder.Delete || apart(a, b) || !slices.Contains(without(configured[b.resource], b.stored), a.resource):
			case a.op == recorder.Delete:
				rules = append(rules, rule{first: b, then: a})
			default:
				aroundDelete(b, a, "", false)
			}
		}
	}
	for _, r := range rules[:firm] {
		if r.first.resource != r.then.resource && (r.first.op == recorder.Delete || r.then.op == recorder.Delete) &&
			leads(rules, r.then, r.first, map[*step]bool{}) {
			given = append(given, r)
		} else {
			kept = append(kept, r)
		}
	}
	return kept, given
}

func leads(rules []rule, from, to *step, seen map[*step]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(rules, func(r rule) bool { return r.first == from && leads(rules, r.then, to, seen) })
}

func changes(call recorder.Call) bool {
	return call.Op == recorder.Create || call.Op == recorder.Update || call.Op == recorder.Delete
}

func stepOf(call recorder.Call) *step {
	if call.Op == recorder.Create {
		return &step{op: call.Op, subject: call.Name}
	}
	return &step{op: call.Op, subject: call.ID}
}

// violations lists the calls that no step calls for or that are made twice, and the rules that the log breaks.
func violations(steps []*step, rules []rule, calls []recorder.Call) (found []string) {
	started, succeeded := map[string]int{}, map[string]int{}
	for i, call := range calls {
		switch name := stepOf(call).String(); {
		case call.Host == recorder.UnknownHost:
			found = append(found, name+" has an unknown host")
		case !changes(call):
		case call.Done && !call.Failed:
			succeeded[name] = i + 1
		case call.Done:
		case started[name] > 0 || !slices.ContainsFunc(steps, func(s *step) bool { return s.String() == name }):
			found = append(found, name+" was not planned")
		default:
			started[name] = i + 1
		}
	}
	for _, r := range rules {
		first, then := r.first.String(), r.then.String()
		// An update can turn out to change nothing.
		waived := r.first.op == recorder.Update && started[first] == 0
		if started[then] > 0 && !waived && (succeeded[first] == 0 || succeeded[first] > started[then]) {
			found = append(found, fmt.Sprintf("%s did not wait for %s (%s)", then, first, r.why))
		}
	}
	return found
}

func TestViolationsAreFound(t *testing.T) {
	a, b := &step{op: recorder.Create, subject: "a", resource: "a"}, &step{op: recorder.Create, subject: "b", resource: "b"}
	steps := []*step{a, b}
	rules, _ := rulesFor(steps, map[string][]string{"b": {"a"}})
	// A letter starts a create, its capital ends it, and "!" is a's failure.
	for log, want := range map[string]int{"aAbB": 0, "a!": 0, "abAB": 1, "bBaA": 1, "a!bB": 1, "bB": 1, "aAaA": 1, "cC": 1} {
		var calls []recorder.Call
		for _, letter := range strings.Split(log, "") {
			name := strings.ToLower(strings.Replace(letter, "!", "a", 1))
			calls = append(calls, recorder.Call{Op: recorder.Create, Name: name, Done: letter != name, Failed: letter == "!"})
		}
		assert.Len(t, violations(steps, rules, calls), want, log)
	}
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
