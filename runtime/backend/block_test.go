package backend_test

import (
	"os"
	"path/filepath"
	"testing"

	hclv2 "github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/runtime/backend/azure"
	"github.com/corbel-iac/corbel/runtime/backend/gcs"
	"github.com/corbel-iac/corbel/runtime/backend/local"
	"github.com/corbel-iac/corbel/runtime/backend/postgres"
	"github.com/corbel-iac/corbel/runtime/backend/s3"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/synth"
)

// The same settings serve as a backend block, and as the config of a terraform_remote_state.
func TestSettingsInHCLNameTheSameBackend(t *testing.T) {
	for kind, c := range map[string]struct {
		settings, advice string
		same, other      infra.Backend
	}{
		"local": {
			`path = "states/app.tfstate"`, `local.New(local.Config{Path: "states/app.tfstate"})`,
			local.New(local.Config{Path: "states/app.tfstate"}), local.New(local.Config{Path: "app.tfstate"}),
		},
		"s3": {
			"bucket = \"b\"\nkey = \"k\"\nuse_lockfile = true\nassume_role = { role_arn = \"r\" }\nendpoints = { s3 = \"http://127.0.0.1:1\" }",
			`s3.New(s3.Config{Bucket: "b", Endpoint: "http://127.0.0.1:1", Key: "k", RoleARN: "r"})`,
			s3.New(s3.Config{Bucket: "b", Endpoint: "http://127.0.0.1:1", Key: "k", RoleARN: "r"}),
			s3.New(s3.Config{Bucket: "b", Endpoint: "http://127.0.0.1:2", Key: "k", RoleARN: "r"}),
		},
		"gcs": {
			"bucket = \"b\"\nprefix = \"app/\"\nstorage_custom_endpoint = \"http://127.0.0.1:1\"",
			`gcs.New(gcs.Config{Bucket: "b", Endpoint: "http://127.0.0.1:1", Prefix: "app/"})`,
			gcs.New(gcs.Config{Bucket: "b", Endpoint: "http://127.0.0.1:1", Prefix: "app/"}),
			gcs.New(gcs.Config{Bucket: "b", Endpoint: "http://127.0.0.1:1", Prefix: "web/"}),
		},
		"azurerm": {
			"resource_group_name = \"g\"\nstorage_account_name = \"account\"\ncontainer_name = \"states\"\nkey = \"k\"",
			`azure.New(azure.Config{Container: "states", Key: "k", StorageAccount: "account"})`,
			azure.New(azure.Config{Container: "states", Key: "k", StorageAccount: "account"}),
			azure.New(azure.Config{Container: "others", Key: "k", StorageAccount: "account"}),
		},
		"pg": {
			"conn_str = \"postgres://me:hush@127.0.0.1/db\"\nschema_name = \"app\"",
			`postgres.New(postgres.Config{Schema: "app", URL: os.Getenv("PG_CONN_STR")})`,
			postgres.New(postgres.Config{Schema: "app", URL: "postgres://me:hush@127.0.0.1/db"}),
			postgres.New(postgres.Config{Schema: "app", URL: "postgres://me:hush@127.0.0.1/other"}),
		},
	} {
		t.Run(kind, func(t *testing.T) {
			dir := t.TempDir()
			block := "terraform {\nbackend \"" + kind + "\" {\n" + c.settings + "\n}\n}\n"
			require.NoError(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(block), 0o600))
			include := func(stored infra.Backend) error {
				_, err := synth.Synth(func(s *infra.Scope) {
					if tf.Include(s, "."); stored != nil {
						infra.StoreState(s, stored)
					}
				}, synth.Dir(dir))
				return err
			}
			assert.NoError(t, include(c.same))
			for _, wrong := range []infra.Backend{nil, c.other} {
				err := include(wrong)
				require.ErrorContains(t, err, c.advice)
				assert.NotContains(t, err.Error(), "hush")
			}

			config, problems := hclsyntax.ParseExpression([]byte("{\n"+c.settings+"\n}"), "", hclv2.InitialPos)
			require.Empty(t, problems)
			value, _ := config.Value(nil)
			remote, err := backend.FromBlock(kind, value.AsValueMap())
			require.NoError(t, err)
			assert.EqualValues(t, c.same, remote)
		})
	}
}

func TestAProgramMayNotWeakenItsBackendBlock(t *testing.T) {
	const database = `"pg" { conn_str = "postgres://me:hush@127.0.0.1/db?sslmode=verify-full" }`
	for difference, c := range map[string]struct {
		block string
		own   infra.Backend
	}{
		"the sslmode in its URL": {database, postgres.New(postgres.Config{URL: "postgres://me@127.0.0.1/db?sslmode=disable"})},
		"the user in its URL":    {database, postgres.New(postgres.Config{URL: "postgres://root@127.0.0.1/db?sslmode=verify-full"})},
		"its Endpoint":           {`"s3" { endpoint = "https://127.0.0.1:1" }`, s3.New(s3.Config{Bucket: "b", Key: "k", Endpoint: "http://127.0.0.1:1"})},
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte("terraform {\nbackend "+c.block+"\n}"), 0o600))
		_, err := synth.Synth(func(s *infra.Scope) {
			tf.Include(s, ".")
			infra.StoreState(s, c.own)
		}, synth.Dir(dir))
		assert.ErrorContains(t, err, difference+" is another")
	}
}

func TestAnotherStacksSettingsAreHonouredOrRefused(t *testing.T) {
	settings := map[string]cty.Value{
		"storage_account_name": cty.StringVal("account"), "container_name": cty.StringVal("states"), "key": cty.StringVal("k"),
		"use_cli": cty.True, "snapshot": cty.False,
	}
	_, err := backend.FromBlock("azurerm", settings)
	require.NoError(t, err)
	settings["use_cli"], settings["snapshot"] = cty.False, cty.True
	_, err = backend.FromBlock("azurerm", settings)
	assert.ErrorContains(t, err, "setting use_cli")
	assert.ErrorContains(t, err, "setting snapshot")
}
