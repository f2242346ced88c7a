//go:build acceptance

package differential

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
)

// wholePlanEvery spaces the sequences that compare planned values too, which takes two more starts of OpenTofu a step.
const wholePlanEvery = 4

// Both engines start each step from the same state and world. The next step
// starts from what one of them left, so each also takes over from the other.
func TestAcceptanceDifferential(t *testing.T) {
	t.Setenv("TF_LOG_SDK", "off")
	reattach := recorder.ServeShared(t.Context())
	tally := tally{counts: map[string]int{}}
	t.Cleanup(func() { tally.conclude(t) })
	eachSeed(t, 24, func(t *testing.T, seed int) {
		a, ours := newAuthor(seed), t.TempDir()
		tofu := &judge{Tofu: lab.Tofu{Dir: t.TempDir(), Env: []string{reattach, "GOGC=off", "GOMAXPROCS=1"}}, wholePlan: seed%wholePlanEvery == 0}
		for i := range stepsPerSequence {
			r := a.next(objectsIn(t, ours))
			t.Logf("step %d: %s", i, r)
			prior := readState(t, ours)
			v := &verdict{run: r, design: &a.design, prior: prior, ours: applyWithCorbel(t, ours, &a.design, r)}
			v.owed = v.firedOnlyByCorbel()
			v.theirs = tofu.apply(t, &a.design, r, v.owed)
			v.analyse()
			requireNothingLost(t, ours, &a.design, prior, v.ours)
			if found := v.differences(); found != nil {
				t.Fatalf("%s\n\n%s\n%s", strings.Join(found, "\n"), v, tofu.source)
			}
			// Where there is no judge, the result must at least be final.
			if !v.whole() {
				requireConverged(t, ours, &a.design, r, prior, v.ours)
			}
			tally.add(v)
			// Only Corbel remembers PreventDestroy, and the provider refuses an object without its private data.
			if a.chance(2) && v.whole() && !v.losesPrivateData() || a.design.protected != nil {
				handOver(t, tofu.Dir, ours)
			} else {
				handOver(t, ours, tofu.Dir)
			}
		}
	})
}

func handOver(t *testing.T, from, to string) {
	require.NoError(t, os.RemoveAll(string(recorder.In(to))))
	require.NoError(t, os.CopyFS(string(recorder.In(to)), os.DirFS(string(recorder.In(from)))))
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
	modules [2]string
}

func (j *judge) export(t *testing.T, d *design) {
	graph, err := synth.Synth(d.program(recorder.In(j.Dir)))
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
	if names := [2]string{d.modules[1].name, d.modules[2].name}; j.modules != names {
		j.modules = names
		j.listModules(t)
	}
}

// listModules writes what "tofu get" would, which spares a start.
func (j *judge) listModules(t *testing.T) {
	outer, inner := "modules/"+j.modules[0], "modules/"+j.modules[1]
	manifest := compact(map[string]any{"Modules": []map[string]string{
		{"Key": "", "Dir": "."},
		{"Key": j.modules[0], "Source": "./" + outer, "Dir": outer},
		{"Key": j.modules[0] + "." + j.modules[1], "Source": "./" + inner, "Dir": outer + "/" + inner},
	}})
	dir := filepath.Join(j.Dir, ".terraform", "modules")
	require.NoError(t, os.MkdirAll(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "modules.json"), []byte(manifest), 0o600))
}

func (j *judge) apply(t *testing.T, d *design, r run, owed []string) outcome {
	j.export(t, d)
	r.prepare(t, j.Dir)
	flags := []string{"-json", fmt.Sprint("-refresh=", !r.skipRefresh)}
	for flag, value := range map[string]string{"-": string(r.mode), "-target=": r.target, "-replace=": r.replace} {
		if value != "" {
			flags = append(flags, flag+value)
		}
	}
	for _, address := range owed {
		flags = append(flags, "-replace="+address)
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
