//go:build acceptance

package mysql_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/providers/mysql"
	"github.com/corbel-iac/corbel/runtime"
)

func TestAcceptanceOnMySQL(t *testing.T) {
	db := server{lab.StartMySQL(t)}
	t.Run("changes and drift", func(t *testing.T) { checkChangesAndDrift(t, db) })
	t.Run("replacing a user", func(t *testing.T) { checkReplacement(t, db) })
	t.Run("import", func(t *testing.T) { checkImport(t, db) })
	t.Run("mistakes", func(t *testing.T) { checkMistakes(t, db) })
	t.Run("importing a global ALL", func(t *testing.T) { checkGlobalAll(t, db) })
	db.exec(t, "CREATE DATABASE app_data; CREATE DATABASE appxdata")
	t.Run("an escaped name", func(t *testing.T) { checkEscapedName(t, db) })

	db.exec(t, "SET GLOBAL partial_revokes = ON")
	t.Run("an escaped name without patterns", func(t *testing.T) { checkEscapedName(t, db) })
	t.Run("a partial revoke", func(t *testing.T) { checkPartialRevoke(t, db) })
	t.Run("a wildcard without patterns", func(t *testing.T) {
		_, err := granting(t, db, "wild", `app\_%`, "SELECT").Apply(t.Context())
		assert.ErrorContains(t, err, "would match nothing")
	})
}

// granting is a stack of one user, whose password is "p", with one privilege.
func granting(t *testing.T, db server, name, database, privilege string) *runtime.Stack {
	return stackOn(t, t.TempDir(), db.provider(), func(s *infra.Scope) {
		user := infra.Add(s, "this", mysql.User{User: infra.Str(name), Host: infra.Str("%"), PlaintextPassword: infra.Str("p")})
		infra.Add(s, "this", mysql.Grant{User: user.User, Host: user.Host, Database: infra.Str(database), Privileges: infra.Strs(privilege)})
	})
}

func checkGlobalAll(t *testing.T, db server) {
	db.exec(t, "CREATE USER boss; GRANT ALL ON *.* TO boss")
	stack := stackOn(t, t.TempDir(), db.provider(), func(s *infra.Scope) {
		infra.Add(s, "this", mysql.Grant{User: infra.Str("boss"), Host: infra.Str("%"), Database: infra.Str("*"), Privileges: infra.Strs("ALL")})
	})
	require.NoError(t, stack.Import(t.Context(), "mysql_grant.this", "boss@%@*"))
	assert.Equal(t, [3]int{}, converge(t, stack))
	db.exec(t, "REVOKE BACKUP_ADMIN ON *.* FROM boss")
	assert.Equal(t, [3]int{0, 1, 0}, converge(t, stack))
}

func checkEscapedName(t *testing.T, db server) {
	stack := granting(t, db, "exact", `app\_data`, "SELECT")
	assert.Equal(t, [3]int{2, 0, 0}, converge(t, stack))
	assert.NoError(t, db.execAs("exact", "p", "USE app_data"))
	assert.ErrorContains(t, db.execAs("exact", "p", "USE appxdata"), "denied")
	_, err := stack.Destroy(t.Context())
	require.NoError(t, err)
}

func checkPartialRevoke(t *testing.T, db server) {
	for name, privilege := range map[string]string{"reader": "SELECT", "owner": "ALL"} {
		stack := granting(t, db, name, "*", privilege)
		converge(t, stack)
		db.exec(t, "REVOKE SELECT ON mysql.* FROM "+name)
		plan, err := stack.Plan(t.Context())
		require.NoError(t, err)
		assert.Contains(t, plan.String(), "REVOKE SELECT ON `mysql`.*")
		assert.Equal(t, [3]int{0, 1, 0}, converge(t, stack))
		assert.NoError(t, db.execAs(name, "p", "SELECT 1 FROM mysql.db"))
	}
}
