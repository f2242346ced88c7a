//go:build acceptance

// These tests run whole programs, as processes, on each backend.
package backend_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/runtime/backend/local"
	"github.com/corbel-iac/corbel/runtime/backend/postgres"
	"github.com/corbel-iac/corbel/runtime/backend/s3"
	"github.com/corbel-iac/corbel/runtime/cli"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// programVariable makes the test binary act as the program that it holds in JSON.
const programVariable = "CORBEL_TEST_PROGRAM"

var (
	moto     lab.Moto
	database lab.Database
)

func TestMain(m *testing.M) {
	var p program
	if json.Unmarshal([]byte(os.Getenv(programVariable)), &p) == nil {
		cli.Main(p.declare)
	}
	os.Exit(lab.Main(m, func(t lab.T) {
		moto, database = statetest.StartS3(t), lab.StartPostgres(t)
		for _, entry := range append(moto.Environ(), "AWS_PROFILE=") {
			name, value, _ := strings.Cut(entry, "=")
			if err := os.Setenv(name, value); err != nil {
				t.Fatalf("%v", err)
			}
		}
	}))
}

// place has one of its fields set.
type place struct {
	Local    *local.Config
	S3       *s3.Config
	Postgres *postgres.Config
}

func (p place) backend() infra.Backend {
	switch {
	case p.S3 != nil:
		return s3.New(*p.S3)
	case p.Postgres != nil:
		return postgres.New(*p.Postgres)
	}
	return local.New(*p.Local)
}

var kinds = []string{"local", "s3", "postgres"}

func newPlace(t *testing.T, kind string) place {
	name := strings.ToLower(rand.Text())
	switch kind {
	case "s3":
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, moto.URL+"/"+name, nil)
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return place{S3: &s3.Config{Bucket: name, Key: "stack.tfstate", Region: "us-east-1", Endpoint: moto.URL, UsePathStyle: true}}
	case "postgres":
		return place{Postgres: &postgres.Config{URL: database.DSN, Schema: name}}
	}
	return place{Local: &local.Config{Path: filepath.Join(t.TempDir(), "terraform.tfstate")}}
}

// stack is a program and the objects that it has made.
type stack struct {
	*testing.T
	program
	environ []string
}

func newStack(t *testing.T, kind string) *stack {
	p := program{State: newPlace(t, kind), World: recorder.World(t.TempDir())}
	return &stack{t, p, append(lab.Environ(t), moto.Environ()...)}
}

func onEachBackend(t *testing.T, test func(*stack)) {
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
	opened, err := store.Open(s.State.backend(), store.Options{})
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
