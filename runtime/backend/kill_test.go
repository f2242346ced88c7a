//go:build acceptance

package backend_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
)

var (
	faults = flag.Int("faults", 18, "how many runs TestAcceptanceKills cuts short, over all backends")
	seed   = flag.Uint64("seed", 1, "the seed of its commands, faults and moments")
)

// Each fault is followed by a retry that nobody attends. No object may be made twice, or be neither tracked nor held by name.
func TestAcceptanceKills(t *testing.T) {
	onEachBackend(t, func(s *stack) {
		k := &killer{
			stack: s, random: rand.New(rand.NewPCG(*seed, uint64(len(s.Name())))), dir: s.TempDir(), startup: time.Second, tally: map[string]int{},
		}
		k.link = s.State.relayed(s.T)
		for k.tally["faults"]*len(kinds) < *faults || k.tally["held creates"] == 0 || k.tally["changed settings"] == 0 {
			require.Less(s, k.Generation, 10**faults, "the faults keep missing")
			k.round()
		}
		s.Log(k.tally)

		k.must(append([]string{"apply", "--auto-approve"}, k.releases()...)...)
		s.requireSettled(treeSize)
		k.must("destroy", "--auto-approve")
		s.requireSettled(0)
	})
}

type killer struct {
	*stack
	random *rand.Rand
	// dir is where every command runs, so that one finds the results that the last has rescued.
	dir string
	// link is nil for the local backend, which cannot stall.
	link *relay
	// startup is how long the last run took to show its plan.
	startup time.Duration
	// held has the addresses of the creates that the last retry held.
	held  []string
	tally map[string]int
}

var planLine = regexp.MustCompile(`Plan: (\d+) to add, (\d+) to change, (\d+) to destroy`)

func (k *killer) round() {
	k.Generation++
	command, args, shown := "apply", append([]string{"apply", "--auto-approve"}, k.releases()...), ""
	switch choice := k.random.IntN(4); {
	case choice == 0 && len(k.objects()) > 0:
		command, args = "destroy", []string{"destroy", "--auto-approve"}
	case choice == 1:
		shown, args = k.must(append([]string{"plan", "--out=tfplan"}, k.releases()...)...), []string{"apply", "tfplan"}
		k.tally["saved plans"]++
	}
	output, stalled := k.strike(k.prepare(args...), shown)
	k.State.hurryLapse(k.T)
	// After a stall, results may be in a rescue file alone.
	if !stalled {
		k.requireAccounted(output)
	}
	if k.random.IntN(4) == 0 && len(k.state().Objects) > 0 && !stalled {
		k.redirect(command)
	}
	k.retry(command)
}

// releases are the flags with which a user answers the last retry, having deleted what it held.
func (k *killer) releases() (flags []string) {
	for _, address := range k.held {
		flags = append(flags, "--replace="+address)
	}
	return flags
}

func (k *killer) prepare(args ...string) *exec.Cmd {
	require.NoError(k, k.World.ClearCalls())
	cmd := k.command(append(args, "--lock-timeout=1m")...)
	cmd.Dir = k.dir
	return cmd
}

func (k *killer) must(args ...string) string {
	k.Helper()
	output, err := k.prepare(args...).CombinedOutput()
	require.NoError(k, err, "%s", output)
	return string(output)
}

// strike cuts a run short: by a kill, by a signal and then a kill, or by both of those while the backend is stalled.
// shown is the text of the plan, if the run does not print it.
func (k *killer) strike(cmd *exec.Cmd, shown string) (text string, stalled bool) {
	log, err := os.Create(filepath.Join(k.dir, "output"))
	require.NoError(k, err)
	defer log.Close()
	output := func() string {
		content, err := os.ReadFile(log.Name())
		require.NoError(k, err)
		return shown + string(content)
	}
	pause := func(most time.Duration) { time.Sleep(time.Duration(k.random.Int64N(int64(most)))) }
	fault := []string{"kills", "kills", "signals", "stalls"}[k.random.IntN(4)]
	if stalled = fault == "stalls" && k.link != nil; fault == "stalls" && !stalled {
		fault = "kills"
	}

	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(k, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for due := k.moment(output); len(ended) == 0 && !due(); {
		time.Sleep(2 * time.Millisecond)
	}
	pause(3 * time.Millisecond)
	struck := len(ended) == 0
	if stalled {
		k.link.stalled.Store(true)
		defer k.link.stalled.Store(false)
		pause(50 * time.Millisecond)
	}
	if fault != "kills" {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		pause(100 * time.Millisecond)
	}
	_ = cmd.Process.Kill()
	if err := <-ended; struck {
		k.tally["faults"]++
		k.tally[fault]++
	} else if len(k.held) == 0 {
		require.NoError(k, err, output())
	}
	return output(), stalled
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
			k.startup = max(time.Since(start), k.startup/2)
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
