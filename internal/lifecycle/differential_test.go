//go:build acceptance

package lifecycle

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/lab"
	"github.com/corbel-iac/corbel/internal/testprovider"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
)

var (
	first     = flag.Int("first", 1, "the seed of the first sequence")
	sequences = flag.Int("sequences", 24, "how many sequences to run")
)

const (
	stepsPerSequence = 5
	// wholePlanEvery spaces the sequences that compare planned values too, which takes two more starts of OpenTofu a step.
	wholePlanEvery = 4
)

// Both engines start each step from the same state and world. The next step
// starts from what one of them left, so each also takes over from the other.
func TestAcceptanceDifferential(t *testing.T) {
	t.Setenv("TF_LOG_SDK", "off")
	reattach := testprovider.ServeShared(t.Context())
	for seed := *first; seed < *first+*sequences; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			a, ours := newAuthor(seed), t.TempDir()
			tofu := &judge{Tofu: lab.Tofu{Dir: t.TempDir(), Env: []string{reattach, "GOGC=400", "GOMAXPROCS=1"}}, wholePlan: seed%wholePlanEvery == 0}
			for i := range stepsPerSequence {
				r := a.next(objectsIn(t, ours))
				t.Logf("step %d: %s", i, r)
				prior := readState(t, ours)
				compare(t, &a.design, prior, applyWithCorbel(t, ours, &a.design, r), tofu.apply(t, &a.design, r), tofu)
				// Only Corbel remembers PreventDestroy.
				if a.chance(2) || a.design.protected != nil {
					handOver(t, tofu.Dir, ours)
				} else {
					handOver(t, ours, tofu.Dir)
				}
			}
		})
	}
}

func compare(t *testing.T, d *design, prior *stateFile, ours, theirs outcome, tofu *judge) {
	var found []string
	differ := func(what string, a, b []string) {
		for _, line := range without(a, b) {
			found = append(found, what+", only Corbel:   "+line)
		}
		for _, line := range without(b, a) {
			found = append(found, what+", only OpenTofu: "+line)
		}
	}
	if (ours.err == nil) != (theirs.err == nil) {
		found = append(found, "only one engine failed")
	}
	if ours.plan != nil {
		differ("actions", actionsOf(ours.plan), theirs.actions)
		if theirs.plan != nil {
			differ("plan", planFacts(ours.plan), planFacts(theirs.plan))
		}
	}
	differ("state", ours.state.facts(), theirs.state.facts())
	differ("world", ours.world, theirs.world)
	differ("order", ours.violations(ours.plan, prior, d), nil)
	// That OpenTofu keeps to the same rules shows that they are the right ones.
	differ("order", nil, theirs.violations(ours.plan, prior, d))
	if len(found) > 0 {
		t.Fatalf("%s\n\nCorbel: %v\n%s\n\nOpenTofu: %v\n%s\n\nplanned:\n%s\n\nprior state:\n%s\n\n%s",
			strings.Join(found, "\n"), ours.err, ours.log(), theirs.err, theirs.log(),
			strings.Join(theirs.actions, "\n"), prior.outline(), tofu.source)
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

func handOver(t *testing.T, from, to string) {
	require.NoError(t, os.RemoveAll(string(testprovider.In(to))))
	require.NoError(t, os.CopyFS(string(testprovider.In(to)), os.DirFS(string(testprovider.In(from)))))
	require.NoError(t, os.RemoveAll(statePath(to)))
	if content, err := os.ReadFile(statePath(from)); !os.IsNotExist(err) {
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(statePath(to), content, 0o600))
	}
}

// judge is OpenTofu, run on the export of a design.
type judge struct {
	lab.Tofu
	wholePlan bool
	// source is the last export, and modules the names that OpenTofu has loaded.
	source  string
	modules [3]string
}

func (j *judge) export(t *testing.T, d *design) {
	graph, err := synth.Synth(d.program(testprovider.In(j.Dir)))
	require.NoError(t, err)
	export, err := hcl.Render(graph)
	require.NoError(t, err)
	require.NoError(t, export.WriteDir(j.Dir))
	files := export.Files()
	j.source = ""
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if base := filepath.Base(name); base == "main.tf" || base == "migrations.tf" {
			j.source += "## " + name + "\n" + files[name]
		}
	}
	if j.modules != d.modules {
		j.Run(t, "get")
		j.modules = d.modules
	}
}

func (j *judge) apply(t *testing.T, d *design, r run) outcome {
	j.export(t, d)
	r.prepare(t, j.Dir)
	flags := []string{"-json", fmt.Sprint("-refresh=", !r.skipRefresh)}
	for flag, value := range map[string]string{"-": string(r.mode), "-target=": r.target, "-replace=": r.replace} {
		if value != "" {
			flags = append(flags, flag+value)
		}
	}
	var o outcome
	if !j.wholePlan {
		o.hear(t, j.Try(t, append([]string{"apply", "-auto-approve"}, flags...)...))
	} else if o.hear(t, j.Try(t, append([]string{"plan", "-out=saved"}, flags...)...)); o.err == nil {
		require.NoError(t, json.Unmarshal([]byte(j.Run(t, "show", "-json", "saved")), &o.plan))
		planned := o.actions
		o.hear(t, j.Try(t, "apply", "-json", "saved"))
		o.actions = planned
	}
	o.collect(t, j.Dir)
	return o
}

// hear takes the planned actions and the errors from OpenTofu's stream of messages.
func (o *outcome) hear(t *testing.T, result lab.Result) {
	problems := result.Stderr
	for line := range strings.Lines(result.Stdout) {
		var message struct {
			Type   string
			Change struct {
				Resource struct{ Addr string }
				Previous struct{ Addr string } `json:"previous_resource"`
				Action   string
				Reason   string
			}
			Diagnostic tfjson.Diagnostic
		}
		require.NoError(t, json.Unmarshal([]byte(line), &message), line)
		if c := message.Change; message.Type == "planned_change" {
			o.actions = append(o.actions, action(c.Action, c.Resource.Addr, c.Previous.Addr, c.Reason))
		} else if d := message.Diagnostic; d.Severity == tfjson.DiagnosticSeverityError {
			problems += "\n" + d.Summary + ": " + d.Detail
		}
	}
	if result.Code != 0 {
		o.err = fmt.Errorf("exit code %d: %s", result.Code, problems)
	}
}

func action(verb, address, previous, reason string) string {
	if previous != "" {
		address += " from " + previous
	}
	return strings.TrimSpace(verb + " " + address + " " + reason)
}

// actionsOf spells a plan as OpenTofu's stream does.
func actionsOf(plan *tfjson.Plan) (actions []string) {
	reasons := strings.NewReplacer("replace_because_", "", "replace_by_request", "requested", "replace_by_triggers", "replace_triggered_by")
	for _, c := range plan.ResourceChanges {
		verb := string(c.Change.Actions[0])
		switch {
		case c.Change.Actions.Replace():
			verb = "replace"
		case c.Change.Actions.Forget():
			verb = "remove"
		case !c.Change.Actions.NoOp():
		case c.PreviousAddress != "":
			verb = "move"
		case c.Change.Importing != nil:
			verb = "import"
		default:
			continue
		}
		actions = append(actions, action(verb, c.Address, c.PreviousAddress, reasons.Replace(string(c.ActionReason))))
	}
	return actions
}

// planFacts spells the changes of a plan in full, a line for each part.
func planFacts(plan *tfjson.Plan) (lines []string) {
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
		add("output "+name, change)
	}
	slices.Sort(lines)
	return lines
}
