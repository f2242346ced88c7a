//go:build acceptance

// Package examples_test runs the example stacks as their users would.
package examples_test

import (
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

// trial is one run of an example, in which one engine makes the objects and the other judges its state.
type trial struct {
	byTofu bool
	moto   lab.Moto
}

// stack is an example's executable and the directory that it works in.
type stack struct {
	trial
	t            *testing.T
	program, dir string
	env          []string
}

func (tr trial) stack(t *testing.T, example string, env ...string) stack {
	return stack{tr, t, lab.Build(t, "./examples/"+example), t.TempDir(), env}
}

// planning admits a few commands at a time, until each has its plan. A score of AWS
// providers that start together take longer than the engines wait for one.
var planning = make(chan struct{}, runtime.NumCPU()+1)

// planWatcher collects a command's output, and calls planned once that holds a plan.
type planWatcher struct {
	text    strings.Builder
	planned func()
}

func (w *planWatcher) Write(p []byte) (int, error) {
	w.text.Write(p)
	if strings.Contains(w.text.String(), "Plan: ") {
		w.planned()
	}
	return len(p), nil
}

// command returns the standard output of a command that must succeed and show no secret.
func (s stack) command(program string, env, args []string) string {
	s.t.Helper()
	planning <- struct{}{}
	stdout := planWatcher{planned: sync.OnceFunc(func() { <-planning })}
	defer stdout.planned()
	var stderr strings.Builder
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, env, &stdout, &stderr
	start := time.Now()
	require.NoError(s.t, cmd.Run(), "%s\n%s\n%s", cmd, &stdout.text, &stderr)
	s.t.Logf("%s %s took %s", filepath.Base(program), args[0], time.Since(start).Round(time.Second))
	require.NotContains(s.t, stdout.text.String()+stderr.String(), lab.Secret)
	return stdout.text.String()
}

func (s stack) run(args ...string) string {
	s.t.Helper()
	return s.command(s.program, slices.Concat(lab.Environ(s.t), s.env), args)
}

func (s stack) output(name string) string { return s.run("output", "--raw", name) }

// tofu exports the stack into its own directory, and returns what runs OpenTofu there.
func (s stack) tofu() func(args ...string) string {
	s.t.Helper()
	mirror := s.t.TempDir()
	s.run("synth", "--out", ".", "--secrets", "secrets.auto.tfvars", "--mirror", mirror)
	env := lab.Tofu{Mirrors: []string{mirror, lab.OpenTofuMirror(s.t)}, Env: s.env}.Environ(s.t)
	tofu := func(args ...string) string { return s.command(lab.TofuPath(s.t), env, args) }
	tofu("fmt", "-check", "-recursive", "-diff")
	tofu("init")
	return tofu
}

// prove applies the stack, has the other engine find nothing more to do, and destroys it with Corbel.
// It calls exists with what apply printed, and gone at the end.
func (s stack) prove(exists func(printed string), gone func()) {
	s.t.Helper()
	if s.byTofu {
		exists(s.tofu()("apply", "-auto-approve"))
		s.run("plan", "--detailed-exitcode")
	} else {
		exists(s.run("apply", "--auto-approve"))
		s.run("plan", "--detailed-exitcode")
		s.tofu()("plan", "-detailed-exitcode")
	}
	s.run("destroy", "--auto-approve")
	require.Empty(s.t, s.run("state", "list"))
	gone()
}

// testBinary builds an example's tests, which can stand in for its program.
func testBinary(t *testing.T, example string) string {
	path := filepath.Join(t.TempDir(), example)
	out, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-tags=acceptance", "-o", path, "./"+example).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return path
}

// fetch returns the body of a response, whatever its status. Headers come as name and value.
func fetch(t *testing.T, client *http.Client, method, url, body string, headers ...string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := client.Do(request)
	require.NoError(t, err)
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return string(text)
}

func decode[V any](t *testing.T, text string) (value V) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

// cloud asks moto about one region.
type cloud struct {
	t      *testing.T
	moto   lab.Moto
	region string
}

// environ also makes moto the proxy, so that nothing can reach the addresses that it makes up.
func (c cloud) environ() []string {
	return append(c.moto.Environ(), "HTTP_PROXY="+c.moto.URL, "HTTPS_PROXY="+c.moto.URL)
}

func (c cloud) call(service, method, path, body string, headers ...string) string {
	c.t.Helper()
	credential := "AWS4-HMAC-SHA256 Credential=lab/20260101/" + c.region + "/" + service + "/aws4_request, SignedHeaders=host, Signature=0"
	return fetch(c.t, http.DefaultClient, method, c.moto.URL+path, body, append(headers, "Authorization", credential)...)
}

func (c cloud) get(service, path string) string { return c.call(service, http.MethodGet, path, "") }

func (c cloud) query(service, form string) string {
	return c.call(service, http.MethodPost, "/", form, "Content-Type", "application/x-www-form-urlencoded")
}
