//go:build acceptance

package convert

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/cmd/corbel/internal/scaffold"
	_ "github.com/corbel-iac/corbel/examples/pizza/pizza"
	"github.com/corbel-iac/corbel/internal/provider/bundled"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	_ "github.com/corbel-iac/corbel/internal/testing/recorder"
	_ "github.com/corbel-iac/corbel/providers/files"
	_ "github.com/corbel-iac/corbel/providers/mysql"
)

// mirror holds the lab's providers and the bundled ones.
var mirror string

func TestMain(m *testing.M) {
	os.Exit(lab.Main(m, func(t lab.T) {
		mirror = lab.OpenTofuMirror(t)
		err := errors.Join(os.Setenv("CORBEL_CACHE_DIR", lab.CacheDir(t)), os.Setenv("CORBEL_PROVIDER_START_TIMEOUT", "5m"),
			bundled.WriteMirror(mirror, bundled.All()), os.Symlink(filepath.Join(lab.Mirror(t), "registry.terraform.io"), filepath.Join(mirror, "registry.terraform.io")))
		if err != nil {
			t.Fatalf("%v", err)
		}
	}))
}

// batch converts many configurations into the packages of one module, since linking each would take most of the time.
type batch struct {
	t        *testing.T
	dir      string
	corbel   scaffold.Corbel
	programs []*converted
}

type converted struct {
	*conversion
	name, pkg string
	draft     *draft
	report    *Report
	// drafts counts those that were built.
	drafts int
}

const batchModule = "example.com/batch"

func newBatch(t *testing.T) *batch {
	corbel, err := scaffold.Checkout(lab.Repository(t))
	require.NoError(t, err)
	b := &batch{t: t, dir: filepath.Join(t.TempDir(), "batch"), corbel: corbel}
	if *keep != "" {
		b.dir = filepath.Join(*keep, t.Name())
		require.NoError(t, os.RemoveAll(b.dir))
	}
	require.NoError(t, scaffold.WriteModule(b.dir, batchModule, corbel))
	return b
}

// source is where the next configuration goes: beside its program.
func (b *batch) source() string { return filepath.Join(b.dir, fmt.Sprint("_source", len(b.programs))) }

func (b *batch) add(name, source string) error {
	p := &converted{name: name, pkg: fmt.Sprint("p", len(b.programs))}
	request := Request{Dir: source, Out: filepath.Join(b.dir, p.pkg), ModulePath: batchModule + "/" + p.pkg, Corbel: b.corbel}
	request.Install.PluginDir = mirror
	var err error
	if p.conversion, err = open(b.t.Context(), request); err != nil {
		return err
	}
	b.t.Cleanup(p.close)
	b.programs = append(b.programs, p)
	return nil
}

// convert does for all the programs what Convert does for one.
func (b *batch) convert() {
	for open := b.programs; len(open) > 0; {
		for _, p := range open {
			b.stage(p)
		}
		verdicts := b.build()
		var again []*converted
		for _, p := range open {
			verdict, failed := verdicts[p]
			if !failed {
				verdict = b.prove(p)
			}
			if p.report = p.draft.report(verdict, p.out); !verdict.Equivalent() {
				var text strings.Builder
				require.NoError(b.t, (&Report{Verdict: verdict}).Print(&text))
				b.t.Logf("%s, draft %d:%s", p.name, p.drafts, &text)
			}
			if !verdict.Equivalent() && p.drafts < mostDrafts && p.draft.retreat(verdict, p.out) {
				again = append(again, p)
			}
		}
		open = again
	}
}

func (b *batch) stage(p *converted) {
	var err error
	p.draft, err = p.stage(b.t.Context(), p.out)
	require.NoError(b.t, err, p.name)
	p.drafts++
	for name, content := range p.draft.written {
		if filepath.Dir(name) == "." && strings.HasSuffix(name, ".go") {
			content = bytes.Replace(content, []byte("package main\n"), []byte("package "+p.pkg+"\n"), 1)
			require.NoError(b.t, os.WriteFile(filepath.Join(p.out, name), content, 0o666))
		}
	}
}

const runner = `package main

import (
	"os"

	"github.com/corbel-iac/corbel/cmd/corbel/prover"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/cli"
%s)

func main() {
	program := map[string]func(*infra.Scope){%s}[os.Getenv("PROGRAM")]
	if len(os.Args) == 1 {
		prover.Main(program)
	}
	cli.Main(program)
}
`

// build links the programs that compile, and returns the verdicts of the others.
func (b *batch) build() map[*converted]proof.Verdict {
	// A program finds its local modules from its go.mod, but for the build it is a package.
	for _, p := range b.programs {
		goMod := filepath.Join(p.out, "go.mod")
		require.NoError(b.t, os.Rename(goMod, goMod+".aside"))
		defer func() { require.NoError(b.t, os.Rename(goMod+".aside", goMod)) }()
	}
	failed := map[*converted]proof.Verdict{}
	for {
		imports, stacks, before := "", "", len(failed)
		for _, p := range b.programs {
			if _, broken := failed[p]; !broken {
				imports, stacks = imports+fmt.Sprintf("\t%q\n", p.modulePath), stacks+fmt.Sprintf("%q: %[1]s.Stack, ", p.pkg)
			}
		}
		require.NoError(b.t, os.WriteFile(filepath.Join(b.dir, "main.go"), fmt.Appendf(nil, runner, imports, stacks), 0o666))
		problems, err := compile(b.t.Context(), b.dir, filepath.Join(b.dir, "runner"))
		require.NoError(b.t, err)
		if problems == nil {
			return failed
		}
		for _, problem := range problems {
			p := find(b.programs, func(p *converted) bool { return within(p.out, problem.Pos.File) })
			require.NotNil(b.t, p, problem.Message)
			failed[p] = proof.Verdict{Problems: append(failed[p].Problems, problem)}
		}
		require.Greater(b.t, len(failed), before)
	}
}

func (b *batch) command(p *converted, args ...string) *exec.Cmd {
	command := exec.CommandContext(b.t.Context(), filepath.Join(b.dir, "runner"), args...)
	command.Dir, command.Env = p.out, append(lab.Environ(b.t), "PROGRAM="+p.pkg, "CORBEL_PLUGIN_DIR="+mirror)
	return command
}

func (b *batch) prove(p *converted) proof.Verdict {
	verdict, err := ask(b.command(p), p.question(p.out), b.t.TempDir())
	require.NoError(b.t, err, p.name)
	return verdict
}
