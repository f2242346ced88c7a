// Package modulehost serves Terraform modules on loopback: as a registry, as archives and from git.
package modulehost

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/pack"
)

// Name is the host in the sources of the registry. No resolver knows it: Config leads there.
const Name = "modules.test"

// Files holds the text of each by its path. Scripts, which end in .sh, are executable.
type Files map[string]string

// Host is one server.
type Host struct {
	*httptest.Server
	t       testing.TB
	gitRoot string

	mu       sync.Mutex
	handlers map[string]http.Handler
	versions map[string][]map[string]string
	requests []*http.Request
}

// Start serves over HTTP until the test ends.
func Start(t testing.TB) *Host { return start(t, httptest.NewServer) }

// StartTLS serves over HTTPS, with discovery, to the host's Client.
func StartTLS(t testing.TB) *Host { return start(t, httptest.NewTLSServer) }

func start(t testing.TB, serve func(http.Handler) *httptest.Server) *Host {
	h := &Host{t: t, gitRoot: t.TempDir(), handlers: map[string]http.Handler{}, versions: map[string][]map[string]string{}}
	h.Server = serve(h)
	t.Cleanup(h.Close)
	h.Put("/.well-known/terraform.json", []byte(`{"modules.v1": "/v1/", "login.v1": {}}`))
	return h
}

func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	handler := h.handlers[r.URL.Path]
	h.requests = append(h.requests, r)
	h.mu.Unlock()
	if git, err := exec.LookPath("git"); err == nil && strings.HasPrefix(r.URL.Path, "/git/") {
		handler = &cgi.Handler{Path: git, Args: []string{"http-backend"}, Root: "/git", Env: []string{"GIT_PROJECT_ROOT=" + h.gitRoot, "GIT_HTTP_EXPORT_ALL=1"}}
	}
	if handler == nil {
		handler = http.NotFoundHandler()
	}
	handler.ServeHTTP(w, r)
}

// Requests returns those since it was last called.
func (h *Host) Requests() (requests []*http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	requests, h.requests = h.requests, nil
	return requests
}

// Handle sets what a path answers, and returns its URL.
func (h *Host) Handle(path string, handler http.HandlerFunc) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.handlers[path] = handler
	return h.URL + path
}

// Put is Handle for fixed content.
func (h *Host) Put(path string, content []byte) string {
	return h.Handle(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) })
}

// Zip is Put for an archive.
func (h *Host) Zip(path string, files Files) string {
	var entries []pack.File
	for name, text := range files {
		entries = append(entries, pack.File{Name: name, Content: []byte(text), Executable: strings.HasSuffix(name, ".sh")})
	}
	archive, err := pack.Zip(entries)
	require.NoError(h.t, err)
	return h.Put(path, archive)
}

// Publish lists a version of NAMESPACE/NAME/SYSTEM, as an archive.
func (h *Host) Publish(module, version string, files Files) {
	path := "/files/" + module + "/" + version + ".zip"
	h.Zip(path, files)
	h.List(module, version, path)
}

// List lists a version of NAMESPACE/NAME/SYSTEM that lies at any source.
func (h *Host) List(module, version, location string) {
	h.versions[module] = append(h.versions[module], map[string]string{"version": version})
	listing, err := json.Marshal(map[string]any{"modules": []any{map[string]any{"versions": h.versions[module]}}})
	require.NoError(h.t, err)
	h.Put("/v1/"+module+"/versions", listing)
	h.Handle("/v1/"+module+"/"+version+"/download", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Terraform-Get", location)
		w.WriteHeader(http.StatusNoContent)
	})
}

// Config is the part of a CLI configuration that puts the registry at Name.
func (h *Host) Config() string {
	return fmt.Sprintf("host %q {\n  services = { \"modules.v1\" = \"%s/v1/\" }\n}\n", Name, h.URL)
}

// ConfigFile writes Config, and returns the value for TF_CLI_CONFIG_FILE.
func (h *Host) ConfigFile() string {
	path := filepath.Join(h.t.TempDir(), "cli.tfrc")
	require.NoError(h.t, os.WriteFile(path, []byte(h.Config()), 0o600))
	return path
}

// Commit adds files to the branch main of a repository, and moves a tag there. It returns the repository's source and the commit.
func (h *Host) Commit(repository, tag string, files Files) (source, commit string) {
	dir := filepath.Join(h.gitRoot, repository)
	files.Write(h.t, dir)
	var output []byte
	for _, arguments := range [][]string{
		{"init", "-q", "-b", "main"}, {"add", "-A"}, {"commit", "-qm", tag}, {"tag", "-f", tag}, {"rev-parse", "HEAD"},
	} {
		cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, arguments...)...)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		var err error
		output, err = cmd.CombinedOutput()
		require.NoError(h.t, err, "%s", output)
	}
	return "git::" + h.URL + "/git/" + repository + "/.git", strings.TrimSpace(string(output))
}

// Write puts the files below a directory.
func (f Files) Write(t testing.TB, dir string) {
	for name, text := range f {
		path, mode := filepath.Join(dir, name), os.FileMode(0o644)
		if strings.HasSuffix(name, ".sh") {
			mode = 0o755
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), mode))
	}
}
