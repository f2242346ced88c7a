package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/install/lockfile"
)

func TestMain(m *testing.M) {
	firstRetryWait = time.Millisecond
	os.Exit(m.Run())
}

// project is a working directory with a home and a cache of its own, whose network is one server.
type project struct {
	Options
	t           *testing.T
	server      *server
	home, cache string
	events      []Event
}

func newProject(t *testing.T, s *server) *project {
	p := &project{t: t, server: s, home: t.TempDir(), cache: t.TempDir()}
	p.Options = Options{
		Dir: t.TempDir(), Transport: s.transport(), Progress: func(e Event) { p.events = append(p.events, e) },
		Environ: []string{"HOME=" + p.home, "APPDATA=" + p.home, "CORBEL_CACHE_DIR=" + p.cache},
	}
	for _, dir := range []string{".terraform.d", "terraform.d"} {
		write(t, filepath.Join(p.home, dir, "loopback.tfrc"), s.standIns())
	}
	return p
}

// setup returns a server with nothing published, and a project that uses it.
func setup(t *testing.T) (*server, *project) {
	s := newServer(t)
	return s, newProject(t, s)
}

func (p *project) setenv(name, value string) { p.Environ = append(p.Environ, name+"="+value) }

func (p *project) configure(text string) {
	p.setenv("TF_CLI_CONFIG_FILE", write(p.t, filepath.Join(p.home, "settings.tfrc"), p.server.standIns()+text))
}

// need reads "SOURCE" or "SOURCE CONSTRAINT".
func need(t *testing.T, specs ...string) (requirements []*program.Requirement) {
	for i, spec := range specs {
		name, text, constrained := strings.Cut(spec, " ")
		source, err := addrs.ParseSource(name)
		require.NoError(t, err)
		requirement := &program.Requirement{Source: source}
		if constrained {
			requirement.Constraints = []program.Constraint{{Text: text, Origin: "the program", Pos: diag.Pos{File: "main.go", Line: i + 1}}}
		}
		requirements = append(requirements, requirement)
	}
	return requirements
}

// install returns the first provider.
func (p *project) install(specs ...string) Provider {
	p.t.Helper()
	p.events = nil
	providers, err := Providers(p.t.Context(), need(p.t, specs...), p.Options)
	require.NoError(p.t, err)
	require.Len(p.t, providers, len(specs))
	return providers[0]
}

// fail returns the error's text, having checked that no file changed.
func (p *project) fail(specs ...string) string {
	p.t.Helper()
	before := p.snapshot()
	providers, err := Providers(p.t.Context(), need(p.t, specs...), p.Options)
	require.Error(p.t, err)
	assert.IsType(p.t, diag.List{}, err)
	assert.Empty(p.t, providers)
	assert.Equal(p.t, before, p.snapshot())
	return err.Error()
}

// snapshot covers the test's whole temporary directory, to catch what escapes too.
func (p *project) snapshot() map[string]string {
	files := map[string]string{}
	require.NoError(p.t, filepath.WalkDir(filepath.Dir(p.Dir), func(path string, entry fs.DirEntry, err error) error {
		if files[path] = ""; err == nil && entry.Type().IsRegular() {
			files[path] = read(p.t, path)
		}
		return err
	}))
	return files
}

func (p *project) lockPath() string { return filepath.Join(p.Dir, LockFileName) }

func (p *project) locks() lockfile.File {
	locks, err := lockfile.Read(p.lockPath())
	require.NoError(p.t, err)
	return locks
}

// said joins the events of one kind.
func (p *project) said(kind EventKind) string {
	var lines []string
	for _, event := range p.events {
		if event.Kind == kind {
			lines = append(lines, event.String())
		}
	}
	return strings.Join(lines, "\n")
}

// unpacked puts a package, whose executable holds its version, into a filesystem mirror.
func unpacked(t *testing.T, mirror, source, version, target string) string {
	path := write(t, filepath.Join(mirror, source, version, target, executablePrefix+filepath.Base(source)+"_v1"), version)
	require.NoError(t, os.Chmod(path, 0o700))
	return path
}

func write(t *testing.T, path, content string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
