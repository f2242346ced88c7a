package tf_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/modules"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func mixed(s *infra.Scope) {
	includeHere(s)
	infra.Add(s, "in_go", terraform.Data{Input: tf.Ref[infra.Any](s, "local.text")})
}

func exportTo(t *testing.T, declare func(*infra.Scope), dir, out string) (files []string) {
	t.Helper()
	graph, err := synth.Synth(declare, synth.Dir(dir))
	require.NoError(t, err)
	export, err := hcl.Render(graph)
	require.NoError(t, err)
	require.NoError(t, export.WriteDir(out))
	require.NoError(t, fs.WalkDir(os.DirFS(out), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return err
	}))
	return files
}

func TestAnExportBesideTheIncludedFilesIsNotLoaded(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "main.tf", `locals { text = "a" }`)
	for range 2 {
		assert.Equal(t, []string{"corbel_main.tf", "main.tf", "zz_corbel_override.tf"}, exportTo(t, mixed, dir, dir))
	}
}

func TestAnExportElsewhereIsWholeAndHoldsNoState(t *testing.T) {
	dir, out := t.TempDir(), t.TempDir()
	write(t, dir, "main.tf", `module "child" { source = "./child" }`+"\n"+`locals { text = file("texts/a.txt") }`)
	write(t, dir, "child/main.tf", `output "dir" { value = path.module }`)
	for _, name := range []string{"texts/a.txt", "texts/unread.txt", "child/data.txt", "child/.env", "child/old.tfstate", "child/prod.tfvars"} {
		write(t, dir, name, "")
	}
	own := []string{".corbel-copies.json", "corbel_main.tf", "main.tf", "zz_corbel_override.tf"}
	assert.ElementsMatch(t, append(own, "child/main.tf", "child/data.txt", "texts/a.txt"), exportTo(t, mixed, dir, out))
	synthtest.Synth(t, func(s *infra.Scope) { tf.Include(s, out) }).AssertExists("terraform_data.in_go")

	write(t, dir, "main.tf", `locals { text = "a" }`)
	assert.ElementsMatch(t, own, exportTo(t, mixed, dir, out), "the copies that are no longer needed must go")
	assert.FileExists(t, filepath.Join(dir, "child", "main.tf"))
}

func TestTheExportPinsRemoteModulesAtEveryDepth(t *testing.T) {
	dir, out := t.TempDir(), t.TempDir()
	const call = "module \"net\" {\n  source = \"acme/net/aws\"\n  version = \"~> 1.0\"\n}\n"
	fetched := func(versions map[string]string) {
		records := modules.Records{}
		for key, version := range versions {
			records[key] = modules.Record{Key: key, Source: "acme/net/aws", Version: version, Dir: modules.Dir + "/" + key}
			write(t, dir, records[key].Dir+"/main.tf", "")
		}
		require.NoError(t, records.Write(dir, modules.RecordsFile))
	}
	read := func(name string) string {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		return string(text)
	}
	write(t, dir, "main.tf", call+`module "a" { source = "./child" }`+"\n"+`module "b" { source = "./child" }`)
	write(t, dir, "child/main.tf", call)
	// An export beside the files must not hold a later one to its versions.
	for _, version := range []string{"1.2.0", "1.3.0"} {
		fetched(map[string]string{"net": "1.1.0", "a.net": version, "b.net": version})
		for _, to := range []string{out, dir} {
			exportTo(t, includeHere, dir, to)
			assert.Contains(t, read(to+"/zz_corbel_override.tf"), `version = "1.1.0"`)
			assert.Contains(t, read(to+"/child/zz_corbel_pins_override.tf"), `version = "`+version+`"`)
		}
	}

	fetched(map[string]string{"net": "1.1.0", "a.net": "1.2.0", "b.net": "1.3.0"})
	graph, err := synth.Synth(includeHere, synth.Dir(dir))
	require.NoError(t, err)
	_, err = hcl.Render(graph)
	assert.ErrorContains(t, err, "version 1.2.0 as module.a.module.net and 1.3.0 as module.b.module.net")

	write(t, dir, "child/main.tf", "")
	for _, to := range []string{out, dir} {
		assert.NotContains(t, exportTo(t, includeHere, dir, to), "child/zz_corbel_pins_override.tf")
	}
}

// Included HCL would take the stand-in for the value.
func TestASecretDefaultThatHCLReadsHasNoStandIn(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "main.tf", `locals { both = [var.written, var.elsewhere] }`)
	graph, err := synth.Synth(func(s *infra.Scope) {
		includeHere(s)
		infra.Variable(s, "written", infra.Var[infra.String]{Sensitive: true, Default: infra.Str("hunter2")})
		tf.Variable(s, "elsewhere", tf.Var[infra.String]{DefaultFrom: "elsewhere_default"})
		tf.Variable(s, "unread", tf.Var[infra.String]{DefaultFrom: "unread_default"})
	}, synth.Dir(dir))
	require.NoError(t, err)
	export, err := hcl.Render(graph)
	require.NoError(t, err)
	variables := export.Files()["corbel_variables.tf"]
	assert.Equal(t, 1, strings.Count(variables, "\n  default "), variables)
	assert.Contains(t, variables, `variable "unread_default"`)
	assert.NotContains(t, variables, "hunter2")
}
