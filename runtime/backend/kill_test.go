//go:build acceptance

package backend_test

import (
	"encoding/json"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
)

var (
	kills = flag.Int("kills", 15, "how many runs TestAcceptanceKills kills, over all backends")
	seed  = flag.Uint64("seed", 1, "the seed of its commands and moments")
)

func TestAcceptanceKills(t *testing.T) {
	onEachBackend(t, func(s *stack) {
		if s.State.S3 != nil {
			s.State.S3.Lease = time.Second
		}
		k := &killer{stack: s, random: rand.New(rand.NewPCG(*seed, uint64(len(s.Name())))), tidied: map[string]bool{}, startup: time.Second}
		for k.killed*len(kinds) < *kills || k.midway == 0 {
			require.Less(s, k.Generation, 10**kills, "the kills keep missing")
			k.round()
		}
		s.Logf("%d kills: %d in destroys, %d with changes under way, leaving %d untracked objects, all reported",
			k.killed, k.destroys, k.midway, len(k.tidied))

		k.requireNamed(s.run("apply", "--auto-approve", "--lock-timeout=1m"))
		s.requireSettled(treeSize)
		s.run("destroy", "--auto-approve")
		s.requireSettled(0)
	})
}

type killer struct {
	*stack
	random *rand.Rand
	// startup is how long the last run took to show its plan.
	startup time.Duration
	// interrupted is what the next run must name.
	interrupted []state.Operation
	// tidied has the untracked objects, which are deleted as the warning advises.
	tidied                   map[string]bool
	killed, destroys, midway int
}

var (
	planLine    = regexp.MustCompile(`Plan: (\d+) to add, (\d+) to change, (\d+) to destroy`)
	createdLine = regexp.MustCompile(`Creation complete.*\[id=(\S+)\]`)
)

func (k *killer) round() {
	command := "apply"
	if k.random.IntN(3) == 0 && len(k.objects()) > 0 {
		command = "destroy"
	}
	k.Generation++
	require.NoError(k, k.World.ClearCalls())
	log, err := os.Create(filepath.Join(k.TempDir(), "output"))
	require.NoError(k, err)
	defer log.Close()
	output := func() string {
		content, err := os.ReadFile(log.Name())
		require.NoError(k, err)
		return string(content)
	}

	cmd := k.command(command, "--auto-approve", "--lock-timeout=1m")
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(k, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for due := k.moment(output); len(ended) == 0 && !due(); {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(time.Duration(k.random.Int64N(int64(3 * time.Millisecond))))
	_ = cmd.Process.Kill()
	if err := <-ended; cmd.ProcessState.Exited() {
		require.NoError(k, err, output())
	} else if k.killed++; command == "destroy" {
		k.destroys++
	}

	if k.changingCalls() > 0 {
		k.requireNamed(output())
	}
	k.check(output())
}

// moment picks when to kill: while the run locks, recovers and plans; during any of its changes; or while it saves.
func (k *killer) moment(output func() string) (due func() bool) {
	start, phase, fraction, entries := time.Now(), k.random.IntN(6), k.random.Float64(), 0
	if phase == 0 {
		return func() bool { return time.Since(start).Seconds() > fraction*k.startup.Seconds() }
	}
	if phase == 1 {
		fraction = 1
	}
	return func() bool {
		if entries > 0 {
			return float64(k.changingCalls()) >= fraction*float64(entries)
		}
		if counts := planLine.FindStringSubmatch(output()); counts != nil {
			k.startup = time.Since(start)
			for _, text := range counts[1:] {
				count, _ := strconv.Atoi(text)
				entries += 2 * count
			}
		}
		return false
	}
}

// changingCalls counts starts and ends.
func (k *killer) changingCalls() (count int) {
	calls, err := k.World.Calls()
	require.NoError(k, err)
	for _, call := range calls {
		if call.Op == recorder.Create || call.Op == recorder.Update || call.Op == recorder.Delete {
			count++
		}
	}
	return count
}

func (k *killer) requireNamed(output string) {
	for _, operation := range k.interrupted {
		mention := "ing " + operation.Addr.String() + "\n"
		if operation.Action == state.Create {
			mention = "import '" + operation.Addr.String() + "' ID"
		}
		require.Contains(k, output, mention)
	}
}

func (k *killer) check(output string) {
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
		require.NoError(k, k.World.Remove(id))
		k.tidied[id] = true
	}
	for id, record := range records {
		_, exists := objects[id]
		require.True(k, exists || k.tidied[id] || reported(state.Delete, record.Name), "the deletion of %s is lost\n%s", id, evidence)
	}
	if !slices.Equal(current.Interrupted, k.interrupted) && len(current.Interrupted) > 0 {
		k.midway++
	}
	k.interrupted = current.Interrupted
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
