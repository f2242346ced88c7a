//go:build acceptance

// These tests run whole programs, as processes, on each backend.
package backend_test

import (
	"context"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/runtime/cli"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// programVariable makes the test binary act as the program that it holds in JSON.
const programVariable = "CORBEL_TEST_PROGRAM"

var encrypted = flag.Bool("encrypted", false, "encrypt the states of TestAcceptanceKills")

// encryption matches the key "main" of statetest.Keys.
const encryption = `TF_ENCRYPTION={"state": {"method": "method.aes_gcm.main"}, "method": {"aes_gcm": {"main": {"keys": "key_provider.pbkdf2.main"}}},
	"key_provider": {"pbkdf2": {"main": {"passphrase": "the passphrase of main", "iterations": 200000, "hash_function": "sha256"}}}}`

func TestMain(m *testing.M) {
	var p program
	if json.Unmarshal([]byte(os.Getenv(programVariable)), &p) == nil {
		cli.Main(p.declare)
	}
	os.Exit(lab.Main(m, func(t lab.T) {
		moto, gcsServer, azurite, database = statetest.StartS3(t), statetest.StartGCS(t), lab.StartAzurite(t), lab.StartPostgres(t)
		for _, entry := range credentials() {
			name, value, _ := strings.Cut(entry, "=")
			if err := os.Setenv(name, value); err != nil {
				t.Fatalf("%v", err)
			}
		}
	}))
}

// stack is a program and the objects that it has made.
type stack struct {
	*testing.T
	program
	environ []string
}

func newStack(t *testing.T, kind string) *stack {
	p := program{State: newPlace(t, kind), World: recorder.World(t.TempDir())}
	s := &stack{t, p, append(lab.Environ(t), credentials()...)}
	if *encrypted {
		s.environ = append(s.environ, encryption)
	}
	return s
}

func onEachBackend(t *testing.T, test func(*stack)) { onBackends(t, kinds, test) }

func onBackends(t *testing.T, kinds []string, test func(*stack)) {
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(newStack(t, kind))
		})
	}
}

// command runs in a new directory, as a CI job does.
func (s *stack) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(s, err)
	encoded, err := json.Marshal(s.program)
	require.NoError(s, err)
	ctx, cancel := context.WithTimeout(s.Context(), 3*time.Minute)
	s.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Dir, cmd.Env = s.TempDir(), append([]string{programVariable + "=" + string(encoded)}, s.environ...)
	return cmd
}

func (s *stack) run(args ...string) string {
	s.Helper()
	output, err := s.command(args...).CombinedOutput()
	require.NoError(s, err, "%s", output)
	return string(output)
}

func (s *stack) state() *state.State {
	s.Helper()
	var options store.Options
	if *encrypted {
		options.Keys = statetest.Keys(s, "main")
	}
	opened, err := store.Open(s.State.backend(), options)
	require.NoError(s, err)
	current, err := opened.Read(s.Context())
	require.NoError(s, err)
	return current
}

func (s *stack) objects() map[string]recorder.Object {
	s.Helper()
	objects, err := s.World.Objects()
	require.NoError(s, err)
	return objects
}
