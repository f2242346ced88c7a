//go:build acceptance

package convert

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/runtime/backend/s3"
)

var platform = [][]string{{"TF_WORKSPACE=staging", "TF_VAR_state_bucket=states"}, {"TF_WORKSPACE=production", "TF_VAR_state_bucket=states"}}

// costly lists the examples that need -all, each with the environments that give its graphs. Any other example always runs.
var costly = map[string][][]string{
	"dns": {nil, {"DNS_HOST=route53"}}, "eks": {nil}, "multi-region": {nil}, "network": {nil}, "vault": {nil},
	"platform/app": platform, "platform/network": platform,
}

// TestAcceptanceRoundTrips converts the exports of the examples and of random programs, and the loader's fixtures.
// Each must be equivalent to its program, and an export to that program's export.
func TestAcceptanceRoundTrips(t *testing.T) {
	b := newBatch(t)
	addExamples(t, b)
	addRandomPrograms(t, b)
	exports := len(b.programs)
	if *all {
		fixtures, _ := filepath.Glob(lab.Repository(t) + "/infra/tf/testdata/language/*.txtar")
		require.NotEmpty(t, fixtures)
		for _, fixture := range fixtures {
			source := b.source()
			unpack(t, fixture, source)
			require.NoError(t, b.add(filepath.Base(fixture), source))
		}
	}
	b.convert()
	for i, p := range b.programs {
		t.Run(p.name, func(t *testing.T) {
			require.True(t, p.report.Equivalent())
			t.Logf("%d drafts, %d declarations in Go, in HCL: %v", p.drafts, p.report.Blocks, p.report.Kept)
			// An export respells the workspace and the secret defaults of what is not one already.
			if i < exports {
				exportIsEquivalent(t, b, p)
			}
		})
	}
}

// examples lists the commands below that directory which are Corbel programs.
func examples(t *testing.T) (names []string) {
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{.Name}} {{join .Deps " "}}`, "./examples/...")
	list.Dir = lab.Repository(t)
	output, err := list.Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(output)) {
		if fields := strings.Fields(line); fields[1] == "main" && slices.Contains(fields, "github.com/corbel-iac/corbel/infra") {
			_, name, _ := strings.Cut(fields[0], "/examples/")
			names = append(names, name)
		}
	}
	for name := range costly {
		require.Contains(t, names, name)
	}
	return names
}

func addExamples(t *testing.T, b *batch) {
	// They run in a copy, so that nothing is written to the checkout.
	copies := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(copies, "go.mod"), []byte("module github.com/corbel-iac/corbel\n"), 0o666))
	for _, name := range examples(t) {
		environments, isCostly := costly[name]
		if !isCostly {
			environments = [][]string{nil}
		} else if !*all {
			continue
		}
		dir := filepath.Join(copies, "examples", name)
		require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join(lab.Repository(t), "examples", name))))
		for _, environment := range environments {
			source := b.source()
			export := exec.CommandContext(t.Context(), lab.Build(t, "./examples/"+name), "synth", "--out", source)
			export.Dir, export.Env = dir, append(lab.Environ(t), environment...)
			output, err := export.CombinedOutput()
			require.NoError(t, err, "%s: %s", name, output)
			loadable(t, source)
			require.NoError(t, b.add(strings.TrimSpace(name+" "+at(environment, 0)), source), name)
		}
	}
}

func addRandomPrograms(t *testing.T, b *batch) {
	exports := t.TempDir()
	random := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-count=1", "-run=TestRandomProgramsExportStably", "./synth/hcl",
		"-exports="+exports, fmt.Sprint("-export-seeds=", *seeds))
	random.Dir = lab.Repository(t)
	output, err := random.CombinedOutput()
	require.NoError(t, err, "%s", output)
	for seed := range *seeds {
		source := b.source()
		require.NoError(t, os.CopyFS(source, os.DirFS(filepath.Join(exports, fmt.Sprint(seed)))))
		require.NoError(t, b.add(fmt.Sprint("seed ", seed), source), "seed %d", seed)
	}
}

// loadable takes from an export's files the line that keeps the loader off them.
func loadable(t *testing.T, dir string) {
	editHCL(t, dir, func(content []byte) []byte { return bytes.ReplaceAll(content, []byte(program.NotIncluded), nil) })
}

// revealSecrets puts back the literals that an export has made variables of, so that they are compared too.
// A module has such a variable under the same name. The secrets of the first export have no values, and stay.
func revealSecrets(t *testing.T, dir string) {
	for _, file := range []string{secretsFile, exportedSecrets} {
		values, _ := readVariables(filepath.Join(dir, file))
		for name, value := range values {
			if variable, isDefault := strings.CutSuffix(name, "_default"); isDefault {
				restoreDefault(t, filepath.Join(dir, "corbel_variables.tf"), variable, value)
			}
			quoted := regexp.QuoteMeta(name)
			declares := regexp.MustCompile(`(?ms)^variable "` + quoted + `" \{(\}|.*?^\})$|^ +` + quoted + ` += var\.` + quoted + `$`)
			reads := regexp.MustCompile(`\bvar\.` + quoted + `[\pL\pN_-]*`)
			editHCL(t, dir, func(content []byte) []byte {
				return reads.ReplaceAllFunc(declares.ReplaceAll(content, nil), func(read []byte) []byte {
					if string(read) != "var."+name {
						return read
					}
					return fmt.Appendf(nil, "sensitive(%s)", hclwrite.TokensForValue(value).Bytes())
				})
			})
		}
	}
}

// restoreDefault undoes the stand-in, and the local that chooses between it and the default.
func restoreDefault(t *testing.T, file, variable string, value cty.Value) {
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	parsed, problems := hclwrite.ParseConfig(content, file, hcl.InitialPos)
	require.Empty(t, problems)
	parsed.Body().FirstMatchingBlock("variable", []string{variable}).Body().SetAttributeValue("default", value)
	for _, block := range parsed.Body().Blocks() {
		if block.Type() == "locals" && block.Body().GetAttribute(variable) != nil {
			block.Body().SetAttributeTraversal(variable, hcl.Traversal{hcl.TraverseRoot{Name: "var"}, hcl.TraverseAttr{Name: variable}})
		}
	}
	require.NoError(t, os.WriteFile(file, parsed.Bytes(), 0o666))
}

const exportedSecrets = "secrets.auto.tfvars"

func editHCL(t *testing.T, dir string, edit func([]byte) []byte) {
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if !configurationFile.MatchString(name) {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		return errors.Join(err, os.WriteFile(filepath.Join(dir, name), edit(content), 0o666))
	}))
}

func exportIsEquivalent(t *testing.T, b *batch, p *converted) {
	output, err := b.command(p, "synth", "--out", ".", "--secrets", exportedSecrets, "--workspace", proof.Workspace).CombinedOutput()
	require.NoError(t, err, "%s", output)
	loadable(t, p.out)
	revealSecrets(t, p.out)
	verdict, err := proof.Prove(func(s *infra.Scope) {
		// The loader holds the second export's backend to this, and the proof holds the first one's.
		if stack, ok := strings.CutPrefix(strings.Fields(p.name)[0], "platform/"); ok {
			infra.StoreState(s, s3.New(s3.Config{Bucket: "states", Key: stack + ".tfstate", Region: "us-east-1"}))
		}
		tf.Include(s, ".")
	}, p.question(p.out))
	require.NoError(t, err)
	verdict.Differences = slices.DeleteFunc(verdict.Differences, addedByExport)
	var text strings.Builder
	require.NoError(t, (&Report{Verdict: verdict}).Print(&text))
	assert.True(t, verdict.Equivalent(), text.String())
}

// addedByExport recognizes the host that an export gives each provider.
func addedByExport(d proof.Difference) bool {
	return d.Part == "source" && strings.HasSuffix(d.Go, "/"+d.HCL)
}
