package cli_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/leak"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
)

var leakSeeds = flag.Int("leak-seeds", 2, "how many programs TestNoSecretLeaks runs")

// TestNoSecretLeaks plants a secret by each route in a random program, takes that through its life, and after each
// command searches all that was printed and stored. Odd seeds encrypt.
func TestNoSecretLeaks(t *testing.T) {
	for seed := range *leakSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h := newHunt(t, seed)
			h.run("apply", "--auto-approve")
			h.env = append(h.env, "PROGRAM=planted", "TF_DATA_DIR=.planted")
			h.run("plan", "--out", "tfplan")
			h.run("show", "tfplan", h.either("--no-color", "--format=markdown"))
			h.run("apply", h.either("--json", "--timeline=shown/run.svg"), "tfplan")
			h.run("apply", "--auto-approve") // A saved plan leaves what waits for a later round.
			h.run("synth", "--out", "shown/hcl")
			h.assertTheSearchFinds()
			h.look()

			h.edition("2")
			h.kill(recorder.Fault{Op: []recorder.Op{recorder.Create, recorder.Update, recorder.Delete}[h.IntN(3)], Hold: true, Late: h.IntN(2) == 0})
			h.look()
			// The error names the object, whose name may be a secret.
			require.NoError(t, h.world.SetFaults(recorder.Fault{Op: []recorder.Op{recorder.Create, recorder.Delete, recorder.Read}[h.IntN(3)], Fail: true}))
			h.try("apply", "--auto-approve", h.either("--json", "--no-color"))
			require.NoError(t, h.world.SetFaults())
			// A create that was killed is held, which fails the rest of these.
			h.try("apply", "--auto-approve")
			h.look()
			if h.try("plan", "--destroy", "--out", "tfplan") {
				h.try("apply", "tfplan")
			}
		})
	}
}

type hunt struct {
	*testing.T
	*rand.Rand
	dir       string
	world     recorder.World
	env       []string
	encrypted bool
	// lasting secrets may be in files that are not encrypted, and fleeting ones in none.
	lasting, fleeting []string
}

func newHunt(t *testing.T, seed int) *hunt {
	h := &hunt{
		T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 2)), dir: t.TempDir(), world: recorder.World(t.TempDir()), encrypted: seed%2 == 1,
		lasting:  []string{byLiteral, byVariable, byStack, byImport, recorder.Password("maker-1"), recorder.Password("maker-2")},
		fleeting: []string{byEphemeralVariable, recorder.LeaseToken("")},
	}
	h.env = append(os.Environ(), "PROGRAM=planted-upstream", fmt.Sprint("SEED=", seed), "WORLD="+string(h.world), "GORACE=atexit_sleep_ms=0",
		"CORBEL_CACHE_DIR="+filepath.Join(h.dir, "cache"), "TF_LOG=debug", "TF_LOG_PATH="+filepath.Join(h.dir, "shown", "log"))
	if h.encrypted {
		h.env = append(h.env, "PASSPHRASE=a-passphrase-for-tests",
			`TF_ENCRYPTION={"key_provider": {"pbkdf2": {"main": {"iterations": 200000, "hash_function": "sha256"}}}}`)
	}
	h.edition("1")
	require.NoError(t, os.Mkdir(filepath.Join(h.dir, "shown"), 0o700))
	require.NoError(t, h.world.Put(recorder.Object{ID: "found-1", Host: recorder.DefaultHost, Name: "found", Value: new(plant(byImport, ""))}))
	return h
}

func (h *hunt) edition(edition string) {
	h.env = append(h.env, "EDITION="+edition, "TF_VAR_secret="+plant(byVariable, edition), "TF_VAR_fleeting="+plant(byEphemeralVariable, edition))
}

func (h *hunt) either(choices ...string) string { return choices[h.IntN(len(choices))] }

func (h *hunt) command(args []string) (*exec.Cmd, *bytes.Buffer) {
	printed := &bytes.Buffer{}
	cmd := exec.CommandContext(h.Context(), "stack", args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = h.dir, h.env, printed, printed
	return cmd, printed
}

func (h *hunt) run(args ...string) {
	h.Helper()
	cmd, printed := h.command(args)
	require.NoError(h, cmd.Run(), "%s\n%s", args, printed)
	h.search(args, printed)
}

// try is run for a command that a fault or a kill may make fail.
func (h *hunt) try(args ...string) (succeeded bool) {
	h.Helper()
	cmd, printed := h.command(args)
	err := cmd.Run()
	if err != nil {
		require.Regexp(h, "injected failure|is held|interrupted while it was creating", printed.String(), "%s: %v", args, err)
	}
	h.search(args, printed)
	return err == nil
}

// look runs one of the commands that only read.
func (h *hunt) look() {
	h.Helper()
	h.try(strings.Fields(h.either("show", "show", "output", "plan", "plan --refresh=false", "plan --refresh-only", "graph --format svg --type plan"))...)
}

// kill ends an apply while the fault holds up a call.
func (h *hunt) kill(fault recorder.Fault) {
	require.NoError(h, h.world.ClearCalls())
	require.NoError(h, h.world.SetFaults(fault))
	args := []string{"apply", "--auto-approve"}
	cmd, printed := h.command(args)
	require.NoError(h, cmd.Start())
	assert.Eventually(h, func() bool {
		calls, _ := h.world.Calls() // It is asked again.
		return slices.ContainsFunc(calls, func(call recorder.Call) bool { return call.Op == fault.Op })
	}, 2*time.Minute, 10*time.Millisecond)
	require.NoError(h, cmd.Process.Kill())
	require.Error(h, cmd.Wait())
	require.NoError(h, h.world.SetFaults())
	h.search(args, printed)
}

func (h *hunt) search(args []string, printed *bytes.Buffer) {
	h.Helper()
	all := slices.Concat(h.lasting, h.fleeting)
	require.Empty(h, leak.Find(printed.Bytes(), all), "%s printed it:\n%s", args, printed)
	for name, content := range leak.Files(h, h.dir) {
		wanted := all
		if stateOrPlan := strings.Contains(name, ".tfstate") || name == "tfplan"; stateOrPlan && !h.encrypted {
			wanted = h.fleeting
		}
		if secret := leak.Find(content, wanted); secret != "" {
			h.Fatalf("%s left %s in %s: %s", args, secret, name, regexp.MustCompile(".*"+secret+".*").Find(content))
		}
	}
	require.NoError(h, os.RemoveAll(filepath.Join(h.dir, "shown", "log")))
}

// assertTheSearchFinds shows that each secret has taken its route, and that the search sees into the formats.
func (h *hunt) assertTheSearchFinds() {
	cmd, printed := h.command([]string{"output", "--json"})
	require.NoError(h, cmd.Run(), printed)
	for _, secret := range h.lasting[:len(h.lasting)-1] {
		assert.True(h, leak.Holds(printed.Bytes(), secret), secret)
	}
	assert.Equal(h, !h.encrypted, leak.Holds(leak.Files(h, h.dir)["tfplan"], byLiteral))
	var received []byte
	for _, content := range leak.Files(h, string(h.world)) {
		received = append(received, content...)
	}
	for _, secret := range h.fleeting {
		assert.True(h, leak.Holds(received, secret), secret)
	}
}
