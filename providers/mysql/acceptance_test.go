//go:build acceptance

package mysql_test

import (
	"database/sql"
	"errors"
	"testing"

	driver "github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/internal/testing/twin"
	"github.com/corbel-iac/corbel/providers/mysql"
	"github.com/corbel-iac/corbel/runtime"
)

func TestAcceptanceOnTwoServers(t *testing.T) {
	certificate := newCertificate(t)
	plain, secure := server{lab.StartMariaDB(t)}, server{lab.StartMariaDB(t, certificate.flags...)}
	t.Run("both engines agree", func(t *testing.T) { checkBothEngines(t, plain, secure) })
	t.Run("the binary serves OpenTofu", func(t *testing.T) { checkBinary(t, plain, secure) })
	t.Run("changes and drift", func(t *testing.T) { checkChangesAndDrift(t, plain) })
	t.Run("replacing a user", func(t *testing.T) { checkReplacement(t, plain) })
	t.Run("import", func(t *testing.T) { checkImport(t, plain) })
	t.Run("mistakes", func(t *testing.T) { checkMistakes(t, plain) })
	t.Run("TLS", func(t *testing.T) { checkTLS(t, plain, secure, certificate) })
	t.Run("waiting", func(t *testing.T) { checkWaiting(t, plain) })
}

type server struct{ lab.Database }

func (db server) provider() mysql.Provider {
	return mysql.Provider{Endpoint: infra.Str(db.Address), Username: infra.Str(db.User), Password: infra.Str(db.Password)}
}

func (db server) execAs(user, password, statement string) error {
	config := driver.NewConfig()
	config.Addr, config.User, config.Passwd, config.MultiStatements = db.Address, user, password, true
	connector, err := driver.NewConnector(config)
	if err != nil {
		return err
	}
	pool := sql.OpenDB(connector)
	_, err = pool.Exec(statement)
	return errors.Join(err, pool.Close())
}

func (db server) exec(t *testing.T, statement string) {
	t.Helper()
	require.NoError(t, db.execAs(db.User, db.Password, statement))
}

func (db server) value(t *testing.T, query string) (value string) {
	t.Helper()
	pool, err := sql.Open("mysql", db.DSN)
	require.NoError(t, err)
	defer pool.Close()
	require.NoError(t, pool.QueryRow(query).Scan(&value))
	return value
}

// tenant is a database and a user of one name, and a grant between them.
type tenant struct {
	name, password, characterSet string
	privileges                   []string
}

func (n tenant) declare(s *infra.Scope) {
	database := infra.Add(s, "this", mysql.Database{Name: infra.Str(n.name), DefaultCharacterSet: infra.Str(n.characterSet)})
	user := infra.Add(s, "this", mysql.User{User: infra.Str(n.name), Host: infra.Str("%"), PlaintextPassword: infra.Str(n.password)})
	infra.Add(s, "this", mysql.Grant{User: user.User, Host: user.Host, Database: database.Name, Privileges: infra.Strs(n.privileges...)})
}

func stackOn(t *testing.T, dir string, provider mysql.Provider, declare func(*infra.Scope)) *runtime.Stack {
	t.Helper()
	stack, err := runtime.New(func(s *infra.Scope) {
		infra.Configure(s, provider)
		declare(s)
	}, runtime.Options{Dir: dir})
	require.NoError(t, err)
	return stack
}

// converge applies, checks that the next plan is empty, and returns how many objects were added, changed and destroyed.
func converge(t *testing.T, stack *runtime.Stack) [3]int {
	t.Helper()
	result, err := stack.Apply(t.Context())
	require.NoError(t, err)
	plan, err := stack.Plan(t.Context())
	require.NoError(t, err)
	require.True(t, plan.Empty(), "%s", plan)
	return [3]int{result.Added, result.Changed, result.Destroyed}
}

func checkBothEngines(t *testing.T, first, second server) {
	awkward := tenant{"o'neil `@\"${x}", `it's \ "a" ` + "`secret`; --", "utf8", []string{"all"}}
	ordinary := tenant{"shop", "plain", "latin1", []string{"SELECT"}}
	tw := twin.New(t, twin.Stack{Program: func(s *infra.Scope) {
		awkward.declare(s.Module("first", infra.Using(infra.Alias(s, "first", first.provider()))))
		ordinary.declare(s.Module("second", infra.Using(infra.Alias(s, "second", second.provider()))))
	}})
	assertPresent := func(want bool) {
		assert.Equal(t, want, first.execAs(awkward.name, awkward.password, "USE `o'neil ``@\"${x}`") == nil)
		assert.Equal(t, want, second.execAs(ordinary.name, ordinary.password, "USE shop") == nil)
		assert.Error(t, first.execAs(first.User, first.Password, "USE shop"))
	}
	tw.CorbelApply()
	assertPresent(true)
	tw.TofuPlanIsEmpty()
	tw.TofuDestroy()
	assertPresent(false)
	tw.TofuApply()
	assertPresent(true)
	tw.CorbelPlanIsEmpty()
	tw.CorbelDestroy()
	assertPresent(false)
}

func checkChangesAndDrift(t *testing.T, db server) {
	dir, app := t.TempDir(), tenant{"app", "first", "latin1", []string{"select", "INSERT"}}
	assert.Equal(t, [3]int{3, 0, 0}, converge(t, stackOn(t, dir, db.provider(), app.declare)))
	db.exec(t, "CREATE TABLE app.t (a INT)")

	app = tenant{"app", "second", "utf8mb4", []string{"select", "DELETE"}}
	stack := stackOn(t, dir, db.provider(), app.declare)
	assertAsDeclared := func() {
		assert.NoError(t, db.execAs("app", "second", "SELECT * FROM app.t; DELETE FROM app.t"))
		assert.ErrorContains(t, db.execAs("app", "second", "INSERT INTO app.t VALUES (1)"), "denied")
		assert.Equal(t, "utf8mb4", db.value(t, "SELECT default_character_set_name FROM information_schema.schemata WHERE schema_name = 'app'"))
	}
	assert.Equal(t, [3]int{0, 3, 0}, converge(t, stack))
	assertAsDeclared()

	for drift, want := range map[string][3]int{
		"ALTER DATABASE app CHARACTER SET ascii; ALTER USER app IDENTIFIED BY 'other'; GRANT INSERT ON app.* TO app": {0, 3, 0},
		"ALTER USER app REQUIRE SSL; GRANT USAGE ON app.* TO app WITH GRANT OPTION":                                  {0, 2, 0},
		"REVOKE ALL ON app.* FROM app": {1, 0, 0},
		"DROP USER app":                {2, 0, 0},
	} {
		db.exec(t, drift)
		assert.Equal(t, want, converge(t, stack), drift)
		assertAsDeclared()
	}
	db.exec(t, "DROP DATABASE app")
	assert.Equal(t, [3]int{1, 0, 0}, converge(t, stack))

	synonyms := func(s *infra.Scope) {
		app.declare(s)
		infra.Add(s, "global", mysql.Grant{
			User: infra.Str("app"), Host: infra.Str("%"), Database: infra.Str("*"), Privileges: infra.Strs("REPLICATION CLIENT"),
		})
	}
	assert.Equal(t, [3]int{1, 0, 0}, converge(t, stackOn(t, dir, db.provider(), synonyms)), "the server shows it as BINLOG MONITOR")
}

func checkReplacement(t *testing.T, db server) {
	db.exec(t, "CREATE DATABASE ledger; CREATE TABLE ledger.t (a INT, b INT)")
	dir, password := t.TempDir(), "first"
	declare := func(s *infra.Scope) {
		user := infra.Add(s, "clerk", mysql.User{User: infra.Str("clerk"), Host: infra.Str("%"), PlaintextPassword: infra.Str(password)})
		grant := func(name, database, table, privilege string, options ...infra.ResourceOption) {
			infra.Add(s, name, mysql.Grant{
				User: user.User, Host: user.Host, Database: infra.Str(database), Table: infra.Str(table), Privileges: infra.Strs(privilege), Grant: infra.True,
			}, options...)
		}
		grant("global", "*", "*", "PROCESS")
		grant("column", "ledger", "t", "SELECT (a)")
		grant("triggered", "ledger", "*", "INSERT", infra.ReplaceTriggeredBy(user.ID))
		if password == "first" {
			grant("dropped", "other", "*", "SELECT")
		}
	}
	converge(t, stackOn(t, dir, db.provider(), declare))
	password = "second"
	stack := stackOn(t, dir, db.provider(), declare)
	_, err := stack.Apply(t.Context(), runtime.Replace("mysql_user.clerk"))
	require.NoError(t, err)
	assert.NoError(t, db.execAs("clerk", "second", "SELECT a FROM ledger.t; INSERT INTO ledger.t VALUES (1, 2)"))
	assert.ErrorContains(t, db.execAs("clerk", "second", "SELECT b FROM ledger.t"), "denied")
	assert.ErrorContains(t, db.execAs("clerk", "first", "SELECT 1"), "denied")
	assert.Equal(t, "0", db.value(t, "SELECT COUNT(*) FROM mysql.db WHERE user = 'clerk' AND db = 'other'"))
	assert.Equal(t, [3]int{}, converge(t, stack))
}

func checkImport(t *testing.T, db server) {
	db.exec(t, "CREATE DATABASE `a@b` CHARACTER SET ascii; CREATE TABLE `a@b`.t (x INT); CREATE USER `a@b`@localhost IDENTIFIED BY 'kept' REQUIRE SSL;"+
		"GRANT ALL ON `a@b`.* TO `a@b`@localhost; GRANT SELECT (x) ON `a@b`.t TO `a@b`@localhost WITH GRANT OPTION")
	name := infra.Str("a@b")
	stack := stackOn(t, t.TempDir(), db.provider(), func(s *infra.Scope) {
		infra.Add(s, "this", mysql.Database{Name: name})
		infra.Add(s, "this", mysql.User{User: name, TLSOption: infra.Str("SSL")})
		infra.Add(s, "database", mysql.Grant{User: name, Database: name, Privileges: infra.Strs("all")})
		infra.Add(s, "table", mysql.Grant{User: name, Database: name, Table: infra.Str("t"), Privileges: infra.Strs("select(x)"), Grant: infra.True})
	})
	assert.ErrorContains(t, stack.Import(t.Context(), "mysql_user.this", "nobody"), "USER@HOST")
	assert.Error(t, stack.Import(t.Context(), "mysql_user.this", "nobody@localhost"))
	assert.Error(t, stack.Import(t.Context(), "mysql_grant.table", "`a@b`@localhost@other"))
	for address, id := range map[string]string{
		"mysql_database.this": "a@b", "mysql_user.this": "`a@b`@localhost",
		"mysql_grant.database": "`a@b`@localhost@`a@b`", "mysql_grant.table": "`a@b`@localhost@`a@b`@t",
	} {
		require.NoError(t, stack.Import(t.Context(), address, id))
	}
	assert.Equal(t, [3]int{}, converge(t, stack))
}

func checkMistakes(t *testing.T, db server) {
	db.exec(t, "CREATE DATABASE taken; CREATE USER taken@localhost; GRANT SELECT ON taken.* TO taken@localhost")
	taken := infra.Str("taken")
	stack := stackOn(t, t.TempDir(), db.provider(), func(s *infra.Scope) {
		infra.Add(s, "taken", mysql.Database{Name: taken})
		infra.Add(s, "taken", mysql.User{User: taken, PlaintextPassword: infra.Str("hunter2")})
		infra.Add(s, "taken", mysql.Grant{User: taken, Database: taken, Privileges: infra.Strs("DROP")})
		infra.Add(s, "orphan", mysql.Grant{User: infra.Str("nobody"), Database: taken, Privileges: infra.Strs("DROP")})
	})
	_, err := stack.Apply(t.Context())
	for _, want := range []string{"database exists", "CREATE USER failed", "import it with the ID taken@localhost@taken", "`nobody`@`localhost` does not exist"} {
		require.ErrorContains(t, err, want)
	}
	assert.NotContains(t, err.Error(), "hunter2")
	addresses, err := stack.Resources(t.Context())
	require.NoError(t, err)
	assert.Empty(t, addresses, "nothing is adopted by accident")

	_, err = stackOn(t, t.TempDir(), db.provider(), tenant{"x", "x", "ascii", []string{"SELECT, DROP"}}.declare).Plan(t.Context())
	assert.ErrorContains(t, err, `"SELECT, DROP" is not one privilege`)
}
