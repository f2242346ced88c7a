//go:build acceptance

package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

// fenced returns the one block of the guide that is in a language and starts so.
func fenced(t *testing.T, language, start string) string {
	blocks := regexp.MustCompile("(?s)```"+language+"\n("+regexp.QuoteMeta(start)+".*?)```").FindAllStringSubmatch(read(t, "ci.md"), -1)
	require.Len(t, blocks, 1, start)
	return blocks[0][1]
}

// runner is a machine with a checkout on it.
type runner struct {
	t   *testing.T
	dir string
	env []string
}

func (r runner) try(script string) (string, error) {
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = r.dir, r.env
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (r runner) run(script string) string {
	r.t.Helper()
	output, err := r.try(script)
	require.NoError(r.t, err, "%s\n%s", script, output)
	return output
}

func (r runner) write(name, text string) {
	require.NoError(r.t, os.MkdirAll(filepath.Dir(filepath.Join(r.dir, name)), 0o700))
	require.NoError(r.t, os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o700))
}

const (
	pageProgram = `package main

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/runtime/backend/local"
	"github.com/corbel-iac/corbel/runtime/cli"
)

func main() {
	cli.Main(func(s *infra.Scope) {
		outside := infra.Setting[string](s, "outside", "")
		infra.StoreState(s, local.New(local.Config{WorkspaceDir: outside}))
		infra.Configure(s, files.Provider{Root: infra.Str(outside + "/site")})
		infra.Add(s, "page", files.File{Path: infra.Str("old.txt"), Content: infra.Str("~~~\n$(touch injected)\n")})
	})
}
`
	// fakeGH keeps the comment, and has one run with the artifact.
	fakeGH = `#!/bin/bash
case "$1 $2" in
"pr comment") cp "${*: -1}" "$TF_VAR_outside/comment" ;;
"run download") cp "$TF_VAR_outside/tfplan.gpg" . ;;
*) echo 7 ;;
esac
`
)

func TestAcceptanceTheGuideToCI(t *testing.T) {
	text, outside := fenced(t, "yaml", ""), t.TempDir()
	r := runner{t, t.TempDir(), append(os.Environ(),
		"PATH="+outside+"/bin:"+lab.CITools(t)+":"+os.Getenv("PATH"), "CORBEL_CACHE_DIR="+lab.CacheDir(t), "GNUPGHOME="+t.TempDir(), "GOFLAGS=-buildvcs=false",
		"TF_VAR_outside="+outside, "TF_WORKSPACE=production", "GITHUB_STEP_SUMMARY="+outside+"/summary", "PASSPHRASE="+lab.Secret)}
	t.Cleanup(func() { r.run("gpgconf --kill gpg-agent") })
	runner{t: t, dir: outside}.write("bin/gh", fakeGH)
	r.write(".github/workflows/infra.yml", text)
	r.write("go.sum", read(t, "../go.sum"))
	r.write("go.mod", strings.Replace(read(t, "../go.mod"), "github.com/corbel-iac/corbel", "example.com/site", 1)+
		"require github.com/corbel-iac/corbel v0.0.0\nreplace github.com/corbel-iac/corbel => "+lab.Repository(t)+"\n")
	r.write("main.go", pageProgram)
	const commit = "git -c user.name=test -c user.email=test@example.com commit --quiet --all --message change"
	r.run("git init --quiet && git add . && " + commit + " && actionlint && go run . apply --auto-approve")
	r.write("main.go", strings.Replace(pageProgram, "old.txt", "new.txt", 1))
	r.run(commit)

	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	require.NoError(t, yaml.Unmarshal([]byte(text), &workflow))
	job := func(name string) runner {
		machine := runner{t, t.TempDir(), append(r.env[:len(r.env):len(r.env)], "RUNNER_TEMP="+t.TempDir())}
		r.run("git clone --quiet . " + machine.dir)
		for _, step := range workflow.Jobs[name].Steps {
			assert.NotContains(t, step.Run, "${{")
			machine.run(step.Run)
		}
		assert.NoFileExists(t, filepath.Join(machine.dir, "injected"))
		return machine
	}

	job("test")
	summary := read(t, outside+"/summary")
	assert.Regexp(t, `\n-  path += "old.txt"\n\+  path += "new.txt"\n`, summary)
	assert.Len(t, regexp.MustCompile(`(?m)^ *~~~`).FindAllString(summary, -1), 2, summary)

	planner := job("plan")
	assert.Contains(t, read(t, outside+"/comment"), "files_file.page")
	assert.FileExists(t, outside+"/site/old.txt")
	planner.run(`cp tfplan.gpg "$TF_VAR_outside"`)
	planner.write("policy/plan.rego", fenced(t, "rego", ""))
	show, list, gate, conftest := fenced(t, "sh", "go run . show"), fenced(t, "sh", "jq -r"), fenced(t, "sh", "jq -e"), fenced(t, "sh", "conftest")
	refuses := func(recipe, want string) {
		output, err := planner.try(recipe)
		assert.Error(t, err, recipe)
		assert.Contains(t, output, want)
	}
	planner.run(show)
	assert.Equal(t, "delete+create files_file.page\n", planner.run(list))
	refuses(gate, "false")
	refuses(conftest, "files_file.page would be destroyed")

	job("apply")
	assert.FileExists(t, outside+"/site/new.txt")
	assert.NoFileExists(t, outside+"/site/old.txt")

	planner.run(`"$RUNNER_TEMP/stack" plan --out tfplan` + "\n" + show + gate + conftest)
	assert.Empty(t, planner.run(list))
	planner.run(`"$RUNNER_TEMP/stack" show --json >plan.json`)
	refuses(gate, "false")
	refuses(conftest, "the input is not a plan")
}
