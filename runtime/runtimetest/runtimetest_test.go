package runtimetest_test

import (
	"fmt"
	"os"
	goruntime "runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/runtime"
	"github.com/corbel-iac/corbel/runtime/backend/local"
	"github.com/corbel-iac/corbel/runtime/runtimetest"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

type shared struct {
	infra.Object
	Title infra.String
}

func site(s *infra.Scope) {
	infra.StoreState(s, local.New(local.Config{Path: "real.tfstate"}))
	infra.Encrypt(s, infra.Passphrase("main", "too short"))
	other := infra.ReadStack[shared](s, "other", local.New(local.Config{Path: "other.tfstate"}))
	path := infra.Variable(s, "path", infra.Var[infra.String]{Default: infra.Str("index.html")})
	infra.Configure(s, files.Provider{Root: infra.Str("out")})
	page := infra.Add(s, "page", files.File{Path: path, Content: other.Title})
	infra.Import(s, page, "index.html")
	infra.Add(s, "link", files.File{Path: infra.Str("link"), Content: page.FullPath})
	tf.Include(s, "hcl")
}

func title(text string) synthtest.Option {
	return synthtest.Given("data.terraform_remote_state.other", shared{Title: infra.Str(text)})
}

func inProject(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("CORBEL_CACHE_DIR", t.TempDir())
	require.NoError(t, os.Mkdir("hcl", 0o700))
	require.NoError(t, os.WriteFile("hcl/main.tf", []byte(`resource "terraform_data" "hook" {
  provisioner "local-exec" { command = "echo > ran" }
}`), 0o600))
}

func actions(plan *runtime.Plan) map[string]runtime.Action {
	found := map[string]runtime.Action{}
	for _, change := range plan.Changes() {
		found[change.Address] = change.Action
	}
	return found
}

func TestTheProviderPlansAndNothingIsTouched(t *testing.T) {
	inProject(t)
	stack := runtimetest.Apply(t, site, title("Home"))

	assert.True(t, stack.Plan(site).Empty())
	assert.Equal(t, map[string]runtime.Action{"files_file.page": runtime.Update}, actions(stack.Plan(site, title("Start"))))
	moved := stack.Plan(site, synthtest.Vars(map[string]any{"path": infra.Str("home.html")}))
	assert.Equal(t, map[string]runtime.Action{"files_file.page": runtime.DeleteThenCreate, "files_file.link": runtime.Update}, actions(moved))

	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, entries, 1, "only hcl: no state, no object, and no trace of the provisioner: %v", entries)
}

type recorder struct {
	*testing.T
	report strings.Builder
}

func (*recorder) FailNow()                            { goruntime.Goexit() }
func (r *recorder) Errorf(format string, args ...any) { fmt.Fprintf(&r.report, format, args...) }

func reported(t *testing.T, test func(runtimetest.T)) string {
	r := &recorder{T: t}
	var done sync.WaitGroup
	done.Go(func() { test(r) })
	done.Wait()
	return r.report.String()
}

func TestMistakesEndTheTest(t *testing.T) {
	inProject(t)
	for want, test := range map[string]func(runtimetest.T){
		"a test reads no other stack's state": func(t runtimetest.T) { runtimetest.Apply(t, site) },
		"has no such resource":                func(t runtimetest.T) { runtimetest.Apply(t, site, synthtest.Given("files_file.typo", files.File{})) },
		"applied in another workspace":        func(t runtimetest.T) { runtimetest.Apply(t, site, title("a")).Plan(site, synthtest.Workspace("b")) },
	} {
		assert.Contains(t, reported(t, test), want)
	}
}
