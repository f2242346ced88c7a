package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/examples/gen/vault"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func TestVaultLearnsOfTheDatabase(t *testing.T) {
	g := synthtest.Synth(t, Program)

	g.AssertPath("vault_database_secret_backend_role.reader", "aws_db_instance.stock")
	g.AssertPath("aws_db_instance.stock", "vault_kv_secret_v2.owner")
	g.AssertParallel("vault_mount.database", "aws_db_instance.stock")
	g.AssertNoWarnings()
	g.AssertGolden("testdata/hcl")

	connection := synthtest.Resource[vault.DatabaseSecretBackendConnection](g, "vault_database_secret_backend_connection.stock")
	assert.Equal(t, []string{"aws_db_instance.stock.db_name", "aws_db_instance.stock.endpoint"},
		synthtest.References(connection.Postgresql.ConnectionURL))
	assert.Equal(t, "owner", synthtest.Value(g, connection.Postgresql.Username))
}
