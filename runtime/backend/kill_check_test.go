//go:build acceptance

package backend_test

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
)

var (
	createdLine = regexp.MustCompile(`Creation complete.*\[id=(\S+)\]`)
	heldLine    = regexp.MustCompile(`(\S+) is held, because`)
)

// redirect runs a command with the provider pointing somewhere else, which must stop it.
func (k *killer) redirect(command string) {
	k.Host = "elsewhere"
	defer func() { k.Host = "" }()
	before := tracked(k.T, k.state())
	rescued, err := filepath.Glob(filepath.Join(k.dir, "errored*.tfstate"))
	require.NoError(k, err)
	output, err := k.prepare(command, "--auto-approve").CombinedOutput()
	require.Error(k, err, "%s", output)
	require.Contains(k, string(output), `host was "default" and is now "elsewhere"`)
	require.Zero(k, k.changingCalls(), "%s", output)
	// The command first takes in what a signalled run has rescued, which can be ahead of the journal.
	if k.requireAccounted(string(output)); len(rescued) == 0 {
		require.Equal(k, before, tracked(k.T, k.state()))
	}
	k.tally["changed settings"]++
}

// retry runs a command again as a CI job would. It then deletes the objects that were held, as the error advises.
func (k *killer) retry(command string) {
	text, err := k.prepare(command, "--auto-approve").CombinedOutput()
	output := string(text)
	k.held = nil
	for _, match := range heldLine.FindAllStringSubmatch(output, -1) {
		k.held = append(k.held, match[1])
	}
	slices.Sort(k.held)
	k.held = slices.Compact(k.held)
	require.Equal(k, len(k.held) > 0, err != nil, "a retry fails if it holds something, and only then\n%s", output)
	k.tally["held creates"] += len(k.held)
	if err == nil {
		k.requireSettled(map[string]int{"apply": treeSize, "destroy": 0}[command])
		return
	}

	calls, err := k.World.Calls()
	require.NoError(k, err)
	for _, call := range calls {
		require.False(k, call.Op == recorder.Create && slices.Contains(k.held, "rec_object."+call.Name), "%s is made again\n%s", call.Name, output)
	}
	require.Len(k, k.state().Interrupted, len(k.held), output)
	seen := map[string]bool{}
	for _, object := range k.requireAccounted(output) {
		require.Contains(k, k.held, "rec_object."+object.Name, "%s is not held by name\n%s", object.ID, output)
		require.False(k, seen[object.Name], "%s was made twice\n%s", object.Name, output)
		seen[object.Name] = true
		require.NoError(k, k.World.Remove(object.ID))
		k.tally["held objects that existed"]++
	}
}

// requireAccounted checks that the state has each result, or else names its call as interrupted. It returns the untracked objects.
func (k *killer) requireAccounted(output string) (untracked []recorder.Object) {
	objects, current := k.objects(), k.state()
	records := tracked(k.T, current)
	evidence := output + string(statetest.Encode(k, current))
	reported := func(action state.Action, name string) bool {
		return slices.ContainsFunc(current.Interrupted, func(o state.Operation) bool {
			return o.Action == action && o.Addr.Instance.Resource.Name == name
		})
	}

	// A result is acknowledged once it is printed, or handed to a dependent.
	acknowledged := map[string]bool{}
	for _, match := range createdLine.FindAllStringSubmatch(output, -1) {
		acknowledged[match[1]] = true
	}
	for _, object := range objects {
		if object.Value != nil {
			acknowledged[*object.Value] = true
		}
	}
	for id, object := range objects {
		if record, ok := records[id]; ok {
			require.True(k, record.matches(object) || reported(state.Update, object.Name), "an update of %s is lost\n%s", id, evidence)
			continue
		}
		require.False(k, acknowledged[id], "the creation of %s was acknowledged and is lost\n%s", id, evidence)
		require.True(k, reported(state.Create, object.Name), "%s is neither tracked nor reported\n%s", id, evidence)
		untracked = append(untracked, object)
	}
	for id, record := range records {
		_, exists := objects[id]
		require.True(k, exists || reported(state.Delete, record.Name), "the deletion of %s is lost\n%s", id, evidence)
	}
	return untracked
}

// record is what a state says of an object.
type record struct {
	ID, Name string
	Value    *string
	Tags     map[string]string
}

func (r record) matches(object recorder.Object) bool {
	return maps.Equal(r.Tags, object.Tags) && (r.Value == nil) == (object.Value == nil) && (r.Value == nil || *r.Value == *object.Value)
}

// tracked returns the records of current and deposed objects, by ID.
func tracked(t *testing.T, s *state.State) map[string]record {
	records := map[string]record{}
	for addr, object := range s.Objects {
		var r record
		require.NoError(t, json.Unmarshal(object.Attributes, &r))
		require.NotContains(t, records, r.ID, "%s is tracked twice", addr)
		records[r.ID] = r
	}
	return records
}
