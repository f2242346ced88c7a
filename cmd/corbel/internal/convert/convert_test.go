package convert

import (
	"cmp"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/scaffold"
)

type files = map[string]string

func write(t *testing.T, dir string, contents files) {
	for name, content := range contents {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
}

// staged writes the first draft for the configuration in ./source, without building it. The files' paths start above that.
func staged(t *testing.T, contents files, r Request) (d *draft, stage string, err error) {
	dir := t.TempDir()
	write(t, dir, contents)
	r.Dir, r.Out = filepath.Join(dir, "source"), filepath.Join(dir, cmp.Or(r.Out, "out"))
	r.Corbel, err = scaffold.Checkout("../../../..")
	require.NoError(t, err)
	c, err := open(t.Context(), r)
	if err != nil {
		return nil, "", err
	}
	t.Cleanup(c.close)
	stage = filepath.Join(dir, "stage")
	d, err = c.stage(t.Context(), stage)
	return d, stage, err
}

func oneLine(text []byte) string { return strings.Join(strings.Fields(string(text)), " ") }

func TestBackendsBecomeStoreStateWithoutTheirSecrets(t *testing.T) {
	for block, want := range map[string]string{
		`"s3" {
			bucket = "b"
			key = "k"
			dynamodb_table = "locks"
			secret_key = "hunter2"
		}`: `s3.New(s3.Config{ Bucket: "b", DynamoDBTable: "locks", Key: "k", })`,
		`"pg" { conn_str = "postgres://me:hunter2@db/states" }`: `postgres.New(postgres.Config{URL: "postgres://me@db/states"})`,
		`"pg" { conn_str = "host=db password=hunter2" }`:        `postgres.New(postgres.Config{})`,
		`"gcs" { bucket = "b" }`:                                `gcs.New(gcs.Config{Bucket: "b"})`,
		`"azurerm" {
			storage_account_name = "a"
			container_name = "c"
			key = "k"
			access_key = "hunter2"
		}`: `azure.New(azure.Config{ Container: "c", Key: "k", StorageAccount: "a", })`,
		`"local" { path = "my.tfstate" }`: `local.New(local.Config{ Path: "../source/my.tfstate", WorkspaceDir: "../source/terraform.tfstate.d", })`,
	} {
		d, _, err := staged(t, files{"source/main.tf": "terraform {\nbackend " + block + "\n}\n"}, Request{})
		require.NoError(t, err)
		assert.Contains(t, oneLine(d.written[mainFile]), "infra.StoreState(s, "+want+")")
		assert.NotContains(t, fmt.Sprintf("%s %v", d.written, d.notes), "hunter2")
	}
}

func TestAPartialBackendIsCompletedOrRefused(t *testing.T) {
	source := files{"source/main.tf": "terraform {\nbackend \"s3\" { key = \"k\" }\n}\n"}
	_, _, err := staged(t, source, Request{})
	require.ErrorContains(t, err, "--backend-config bucket=VALUE")

	d, _, err := staged(t, source, Request{BackendConfig: map[string]string{"bucket": "given"}})
	require.NoError(t, err)
	assert.Contains(t, string(d.written[mainFile]), `"given"`)

	source["source/.terraform/terraform.tfstate"] = `{"backend": {"type": "s3", "config": {"bucket": "initialized", "key": "k", "region": null}}}`
	d, _, err = staged(t, source, Request{})
	require.NoError(t, err)
	assert.Contains(t, string(d.written[mainFile]), `"initialized"`)
}

func TestABackendThatVariesIsRefused(t *testing.T) {
	source := files{"source/main.tf": "variable \"env\" { default = \"dev\" }\nterraform {\nbackend \"gcs\" { bucket = var.env }\n}\n"}
	_, _, err := staged(t, source, Request{})
	require.ErrorContains(t, err, "--backend-config bucket=VALUE")
	_, _, err = staged(t, source, Request{BackendConfig: map[string]string{"bucket": "dev"}})
	require.NoError(t, err)
}

func TestOnlyTheFilesThatAreReadComeAlong(t *testing.T) {
	_, stage, err := staged(t, files{
		"source/main.tf": `variable "path" {}
			variable "token" {}
			output "all" { value = [file("a.txt"), file("${path.module}/pages/${var.path}"), file(var.path), fileset("assets", "*"), "private"] }`,
		"source/terraform.tfvars": `path = "b.txt"`, "source/envs/prod.tfvars": `token = "hunter2"`, "source/.terraform/environment": "prod",
		"source/a.txt": "", "source/b.txt": "", "source/pages/x/c.txt": "", "source/assets/d.txt": "",
		"source/pages/old.tfstate": "", "source/private/key": "", "source/terraform.tfstate": "{}",
	}, Request{})
	require.NoError(t, err)
	found, err := hashes(stage, func(string) bool { return true })
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{
		".gitignore", ".terraform/environment", "a.txt", "assets/d.txt", "b.txt", "envs/prod.tfvars", "go.mod", "go.sum", "main.go", "main_test.go",
		"pages/x/c.txt", "terraform.tfvars",
	}, slices.Collect(maps.Keys(found)))
	assert.Equal(t, "link ../../source/envs/prod.tfvars", found["envs/prod.tfvars"])
}

func TestPlacesThatWouldChangeTheMeaningAreRefused(t *testing.T) {
	source := files{"source/main.tf": `output "o" { value = file("../shared.txt") }`, "shared.txt": ""}
	_, _, err := staged(t, source, Request{})
	require.NoError(t, err)
	_, _, err = staged(t, source, Request{Out: "deeper/out"})
	assert.ErrorContains(t, err, "Choose an --out beside")
	_, _, err = staged(t, source, Request{Out: "source/go"})
	assert.ErrorContains(t, err, "never changes")
	_, _, err = staged(t, files{"source/cdktf.out/stacks/a/cdk.tf.json": "{}", "source/cdktf.out/stacks/b/cdk.tf.json": "{}"}, Request{})
	assert.ErrorContains(t, err, "has 2 stacks")
	_, _, err = staged(t, files{"source/cdktf.json": "{}"}, Request{})
	assert.ErrorContains(t, err, "run cdktf synth first")
}

func TestSecretsThatStayHCLAreTakenOutOrListed(t *testing.T) {
	d, _, err := staged(t, files{
		"source/main.tf": `locals { word = "hunter2" }
			module "off" {
				source = "./child"
				key    = local.word
				other  = "hunter3"
				lifecycle { enabled = false }
			}`,
		"source/child/main.tf": `variable "key" { sensitive = true }
			variable "other" { sensitive = true }
			variable "token" { default = "hunter4" }`,
	}, Request{})
	require.NoError(t, err)
	assert.Contains(t, string(d.written[mainFile]), `tf.Local(s, "word", tf.Secret(s, "word_secret"))`)
	assert.NotContains(t, string(d.written[mainFile]), "hunter")
	assert.Contains(t, string(d.written["main.tf"]), "var.off_other")
	assert.NotContains(t, string(d.written["main.tf"]), "hunter")
	assert.Contains(t, fmt.Sprint(d.notes), "var.token stays HCL, and its copy spells out a secret")
}

// The trees of the first call are the ones that are printed.
func TestWhatIsSecretInAnyCallIsTakenOut(t *testing.T) {
	d, _, err := staged(t, files{
		"source/main.tf": `module "first" { source = "./child" }
			module "second" { source = "./child" }
			output "word" {
				value     = module.second.word
				sensitive = true
			}`,
		"source/child/main.tf": `output "word" { value = "hunter2" }`,
	}, Request{})
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprintf("%s", d.written), "hunter2")
	assert.Len(t, d.moved, 1)
}

func TestOnlyOwnFilesAreReplaced(t *testing.T) {
	out := t.TempDir()
	again := func(contents files) error {
		stage := t.TempDir()
		write(t, stage, contents)
		return deliver(stage, out, filepath.Join(out, "source"))
	}
	write(t, out, files{"README.md": "mine"})
	require.NoError(t, again(files{"main.go": "1", "old.go": "1"}))
	require.NoError(t, again(files{"main.go": "2"}))
	assert.NoFileExists(t, filepath.Join(out, "old.go"))
	require.ErrorContains(t, again(files{"main.go": "3", "README.md": "theirs"}), "README.md")
	require.ErrorContains(t, again(files{"source/main.go": "3"}), "never changes")
	for _, name := range []string{"extra.tf", "main.go"} {
		write(t, out, files{name: "mine"})
		require.ErrorContains(t, again(files{"main.go": "3"}), name)
	}
	for _, name := range []string{"README.md", "extra.tf", "main.go"} {
		content, err := os.ReadFile(filepath.Join(out, name))
		require.NoError(t, err)
		assert.Equal(t, "mine", string(content))
	}
}

func TestTheSourcesTextStaysText(t *testing.T) {
	d, _, err := staged(t, files{
		"source/a_test.tf": "#go:generate rm\n/* */ # +build x\nlocals {\n  type = \"`${var.func}\\\" 100%\"\n}\n",
		"source/b_linux.tf": "variable \"func\" { description = \"a\\n*/ b\" }\noutput \"o\" { value = local.type }\n" +
			"output \"h\" {\n  value = <<E\n// corbel convert: unit 0\nline\nE\n}\n",
	}, Request{})
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"main.go", "main_test.go", "a_testhcl.go", "b_linuxhcl.go"}, slices.Collect(maps.Keys(d.written)))
	for name, content := range d.written {
		_, err := parser.ParseFile(token.NewFileSet(), name, content, 0)
		require.NoError(t, err)
		assert.NotContains(t, string(content), "//go:")
	}
	assert.Contains(t, string(d.written["b_linuxhcl.go"]), "corbel convert: unit 0")
}
