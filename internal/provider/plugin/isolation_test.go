//go:build unix

package plugin

import (
	"context"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPanicIsReportedOnceWithItsTrace(t *testing.T) {
	c := start(t, "odd", Options{Name: "odd.north"})
	applied, problems := c.Apply(t.Context(), creation("panic"))
	require.Len(t, problems, 1)
	assert.True(t, applied.New.State.IsNull() && applied.Lost)
	assert.Equal(t, "provider odd.north crashed while creating fake_thing (exit status 2)", problems[0].Summary)
	for _, want := range []string{"low on cheese", "panic: the oven is on fire", "fake_test.go:", "may exist although it is not in the state"} {
		assert.Contains(t, problems[0].Detail, want)
	}
	assert.NotContains(t, problems[0].Detail, "hunter2")

	assert.Equal(t, diag.List{{Summary: "provider odd.north crashed while validating fake_thing (exit status 2)"}},
		c.ValidateResource(t.Context(), "fake_thing", thingNamed("a")))
}

// waitingCall starts a create that never ends by itself.
func waitingCall(t *testing.T) (*client, <-chan diag.List) {
	dir := t.TempDir()
	c := start(t, "six", Options{Dir: dir})
	done := make(chan diag.List)
	go func() {
		_, problems := c.Apply(t.Context(), creation("wait"))
		done <- problems
	}()
	awaitFile(t, filepath.Join(dir, "waiting"))
	return c, done
}

func TestKilledProviderFailsItsCall(t *testing.T) {
	c, done := waitingCall(t)
	require.NoError(t, c.process.cmd.Process.Kill())
	assert.ErrorContains(t, <-done, "provider six crashed while creating fake_thing (signal: killed)")
	assert.Error(t, c.Stop(t.Context()))
}

func TestCloseEndsAProviderThatNoLongerAnswers(t *testing.T) {
	t.Parallel()
	c, done := waitingCall(t)
	require.NoError(t, c.process.cmd.Process.Signal(syscall.SIGSTOP))
	require.NoError(t, c.Close())
	assert.True(t, c.process.exited())
	assert.ErrorContains(t, <-done, "provider six was shut down while creating fake_thing")
}

func TestProviderHasItsOwnGroupAndNoSocketFile(t *testing.T) {
	temporary := shortTempDir(t)
	c := start(t, "six", Options{})
	group, err := syscall.Getpgid(c.process.cmd.Process.Pid)
	require.NoError(t, err)
	assert.Equal(t, c.process.cmd.Process.Pid, group)
	assertEmptyDir(t, temporary)
}

func TestLongTemporaryDirectoryStillFitsASocket(t *testing.T) {
	long := filepath.Join(t.TempDir(), "a directory whose name is far longer than what the address of a Unix socket has room for")
	require.NoError(t, os.Mkdir(long, 0o700))
	t.Setenv("TMPDIR", long)
	assert.Empty(t, start(t, "six", Options{}).ValidateResource(t.Context(), "fake_thing", thingNamed("a")))
}

// shortTempDir becomes the parent of sockets for the rest of the test.
func shortTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/tmp", "corbel")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	t.Setenv("TMPDIR", dir)
	require.Equal(t, dir, socketParent())
	return dir
}

func assertEmptyDir(t *testing.T, dir string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, entries)
}

func script(t *testing.T, dir, text string) Executable {
	path := filepath.Join(dir, "the provider")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
	return Executable{Source: source("bad"), Path: path}
}

func TestFailuresToStart(t *testing.T) {
	dir := t.TempDir()
	temporary := shortTempDir(t)
	for name, test := range map[string]struct {
		script string
		want   []string
	}{
		"no program":         {"plain text", []string{"cannot start provider bad", "exec format error"}},
		"silent":             {"#!/bin/sh\n", []string{"provider bad failed while starting", "is not a Terraform provider", "wrote nothing"}},
		"another program":    {"#!/bin/sh\necho 'Usage: frob \033[31mFILE'; sleep 600", []string{"is not a Terraform provider", "Usage: frob  [31mFILE"}},
		"crash":              {"#!/bin/sh\nseq 1000 >&2; printf 'no libc' >&2; exit 7", []string{"crashed while starting (exit status 7)", "stderr:\n    982\n", "1000\n    no libc"}},
		"old protocol":       {"#!/bin/sh\necho '1|4|unix|absent|netrpc'; sleep 600", []string{"speaks plugin protocol 4"}},
		"not gRPC":           {"#!/bin/sh\necho '1|5|unix|absent|netrpc'; sleep 600", []string{"cannot connect to provider bad", "netrpc"}},
		"gone after a hello": {"#!/bin/sh\necho '1|5|unix|absent|grpc|'; echo bye >&2; exit 3", []string{"provider bad crashed while", "(exit status 3)", "bye"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Start(t.Context(), script(t, dir, test.script), Options{})
			for _, want := range test.want {
				assert.ErrorContains(t, err, want)
			}
			assertEmptyDir(t, temporary)
		})
	}
	_, err := Start(t.Context(), Executable{Source: source("absent")}, Options{})
	assert.ErrorContains(t, err, "example.com/test/absent is not bundled into this program")
	_, err = Start(t.Context(), Executable{Source: source("odd")}, Options{Env: with("ODD_SCHEMA=panic")})
	assert.ErrorContains(t, err, "provider odd crashed while reading its schema")
	assert.ErrorContains(t, err, "panic: no schema today")
}

func TestHangWhileStartingEndsInTime(t *testing.T) {
	hanging := script(t, t.TempDir(), "#!/bin/sh\nsleep 600")
	_, err := Start(t.Context(), hanging, Options{StartTimeout: 200 * time.Millisecond})
	assert.ErrorContains(t, err, "provider bad hung while starting")

	_, err = Start(t.Context(), hanging, Options{Env: with("CORBEL_PROVIDER_START_TIMEOUT=90")})
	assert.ErrorContains(t, err, `is "90", which is not a duration`)

	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err = Start(ctx, hanging, Options{})
	assert.ErrorContains(t, err, "interrupted while starting provider bad")

	options := Options{Env: with("ODD_SCHEMA=hang"), StartTimeout: patience}.withDefaults(Executable{Source: source("odd")})
	conn, err := connect(t.Context(), Executable{Source: source("odd")}, options)
	require.NoError(t, err)
	defer conn.Close()
	_, err = (&client{connection: conn}).fetchSchemas(t.Context(), 200*time.Millisecond)
	assert.ErrorContains(t, err, "provider odd did not send its schema within 200ms")
	assert.ErrorContains(t, err, "low on cheese")
	assert.ErrorContains(t, err, "raise CORBEL_PROVIDER_START_TIMEOUT")
}
