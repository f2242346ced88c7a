//go:build acceptance

// Package examples_test runs the example stacks as their users would.
package examples_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/lab"
)

// stack is an example's executable and the directory that it works in.
type stack struct {
	t            *testing.T
	program, dir string
	env          []string
}

func newStack(t *testing.T, example string, env ...string) stack {
	return stack{t, lab.Build(t, "./examples/"+example), t.TempDir(), env}
}

func (s stack) run(args ...string) string {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), s.program, args...)
	cmd.Dir, cmd.Env = s.dir, slices.Concat(lab.Environ(s.t), s.env)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	stdout, err := cmd.Output()
	require.NoError(s.t, err, "%s\n%s\n%s", args, stdout, &stderr)
	s.t.Logf("%s took %s", args[0], time.Since(start).Round(time.Second))
	require.NotContains(s.t, string(stdout)+stderr.String(), lab.Secret)
	return string(stdout)
}

func (s stack) output(name string) string { return s.run("output", "--raw", name) }

// tofu exports the stack into its own directory, and makes OpenTofu ready to run it.
func (s stack) tofu() lab.Tofu {
	s.t.Helper()
	mirror := s.t.TempDir()
	s.run("synth", "--out", ".", "--secrets", "secrets.auto.tfvars", "--mirror", mirror)
	tofu := lab.Tofu{Dir: s.dir, Mirrors: []string{mirror}, Env: s.env}
	tofu.Run(s.t, "fmt", "-check", "-recursive", "-diff")
	tofu.Run(s.t, "init")
	return tofu
}

// prove applies the stack, has both engines find nothing more to do, and destroys it.
// It calls exists with what apply printed, and gone at the end.
func (s stack) prove(exists func(printed string), gone func()) {
	s.t.Helper()
	exists(s.run("apply", "--auto-approve"))
	s.run("plan", "--detailed-exitcode")
	s.tofu().Run(s.t, "plan", "-detailed-exitcode")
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
