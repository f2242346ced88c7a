//go:build acceptance

package convert

import (
	"bytes"
	"cmp"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
)

var (
	update  = flag.Bool("update", false, "rewrite the expected Go")
	keep    = flag.String("keep", "", "a directory in which to leave the programs")
	seeds   = flag.Int("seeds", 1, "how many random programs to convert")
	all     = flag.Bool("all", false, "convert all the examples, and the loader's fixtures")
	sources = flag.String("sources", "", "further configurations to convert, as a pattern of absolute paths")
	plugins = flag.String("plugins", "", "a mirror of their providers")
)

// unpack writes the files of a fixture. Those in numbered directories are the later rounds of the loader's.
func unpack(t *testing.T, fixture, dir string) {
	archive, err := txtar.ParseFile(fixture)
	require.NoError(t, err)
	for _, f := range archive.Files {
		file := filepath.Join(dir, f.Name)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o777))
		require.NoError(t, os.WriteFile(file, bytes.ReplaceAll(f.Data, []byte("$PROJECT"), []byte(dir)), 0o666))
	}
}

// TestAcceptanceFixtures has OpenTofu apply each configuration. Its program must then plan nothing, and so must the program's export.
func TestAcceptanceFixtures(t *testing.T) {
	b := newBatch(t)
	own, _ := filepath.Glob("testdata/*.txtar")
	require.NotEmpty(t, own)
	for _, fixture := range own {
		source := b.source()
		unpack(t, fixture, source)
		tofu := lab.Tofu{Dir: source, Mirrors: []string{mirror}}
		if stacks, _ := filepath.Glob(filepath.Join(source, "cdktf.out/stacks/*")); stacks != nil {
			tofu.Dir = stacks[0]
		}
		tofu.Run(t, "init")
		tofu.Run(t, "apply", "-auto-approve")
		err := b.add(strings.TrimSuffix(filepath.Base(fixture), ".txtar"), source)
		require.NoError(t, err)
	}
	b.convert()
	for _, p := range b.programs {
		t.Run(p.name, func(t *testing.T) {
			require.True(t, p.report.Equivalent())
			assert.Equal(t, 1, p.drafts, "the first draft should do")
			isAsExpected(t, p)
			// The recorder's objects lie in the working directory.
			require.NoError(t, os.CopyFS(string(recorder.In(p.out)), os.DirFS(string(recorder.In(p.Origin.Source)))))
			output, err := b.command(p, "plan", "--detailed-exitcode").CombinedOutput()
			require.NoError(t, err, "%s", output)
			assert.NotContains(t, string(output), "hunter2")

			output, err = b.command(p, "synth", "--out", ".", "--secrets", "secrets.auto.tfvars").CombinedOutput()
			require.NoError(t, err, "%s", output)
			tofu := lab.Tofu{Dir: p.out, Mirrors: []string{mirror}}
			tofu.Run(t, "init")
			tofu.Run(t, "plan", "-detailed-exitcode")
		})
	}
}

// isAsExpected compares what a person would read with testdata/NAME.golden.
func isAsExpected(t *testing.T, p *converted) {
	var report strings.Builder
	require.NoError(t, p.report.Print(&report))
	archive := &txtar.Archive{Comment: []byte(strings.TrimLeft(report.String(), "\n"))}
	require.NoError(t, fs.WalkDir(os.DirFS(p.out), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == "go.sum" {
			return err
		}
		content := p.draft.written[name]
		if entry.Type().IsRegular() && name != secretsFile {
			whole, err := os.ReadFile(filepath.Join(p.out, name))
			require.NoError(t, err)
			assert.NotRegexp(t, "hunter2|2424242", string(whole), name)
		}
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: content})
		return nil
	}))
	places := regexp.MustCompile(`(/\S*|\.\.)/_source\d+|` + p.modulePath)
	got, golden := places.ReplaceAllString(string(txtar.Format(archive)), "PLACE"), filepath.Join("testdata", p.name+".golden")
	if *update {
		require.NoError(t, os.WriteFile(golden, []byte(got), 0o666))
	}
	want, err := os.ReadFile(golden)
	require.NoError(t, err)
	assert.Equal(t, string(want), got)
}

// TestAcceptanceSources is for trying the converter on configurations from elsewhere.
func TestAcceptanceSources(t *testing.T) {
	found, _ := filepath.Glob(*sources)
	if found == nil {
		t.Skip("-sources names none")
	}
	b := newBatch(t)
	mirror = cmp.Or(*plugins, mirror)
	for _, source := range found {
		if err := b.add(source, source); err != nil {
			t.Logf("%s does not load: %.300v", source, err)
		}
	}
	b.convert()
	for _, p := range b.programs {
		t.Logf("%s (%s): %d drafts, %d declarations in Go, in HCL: %v", p.name, p.pkg, p.drafts, p.report.Blocks, p.report.Kept)
		assert.True(t, p.report.Equivalent(), p.name)
	}
}
