//go:build acceptance

package admin

import (
	"database/sql"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

func TestAcceptanceOnServersOfEitherHabit(t *testing.T) {
	unusual := []string{"--sql-mode=ANSI_QUOTES,NO_BACKSLASH_ESCAPES", "--lower-case-table-names=1", "--character-set-server=gbk"}
	for name, start := range map[string]func(lab.T) lab.Database{
		"MariaDB": func(t lab.T) lab.Database { return lab.StartMariaDB(t) },
		"unusual MariaDB": func(t lab.T) lab.Database {
			return lab.StartMariaDB(t, append(unusual, "--skip-character-set-client-handshake")...)
		},
		"MySQL": lab.StartMySQL,
	} {
		t.Run(name, func(t *testing.T) {
			config, err := mysql.ParseDSN(start(t).DSN)
			require.NoError(t, err)
			s, err := Open(Settings{Driver: config, MaxOpenConns: 1})
			require.NoError(t, err)
			t.Run("names and passwords stay data", func(t *testing.T) { checkNames(t, s, config) })
			t.Run("defaults of a database", func(t *testing.T) { checkDefaults(t, s, name != "MySQL") })
			t.Run("privileges", func(t *testing.T) { checkPrivileges(t, s) })
		})
	}
}

func logIn(config *mysql.Config, user, password, database string) error {
	config = config.Clone()
	config.User, config.Passwd, config.DBName = user, password, database
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	return db.Ping()
}

func checkNames(t *testing.T, s *Server, config *mysql.Config) {
	ctx := t.Context()
	for _, name := range []string{"o'Neil", "back`tick``", `"double"`, `a\`, `b\'c`, "a.b-c; -- ?", "x@y", "ON", "two\nlines", "größe 表"} {
		account, password := Account{name, "%"}, name+"\\"
		scope := Scope{account, name, Any}
		require.NoError(t, s.CreateDatabase(ctx, Database{Name: name}), name)
		require.NoError(t, s.CreateAccount(ctx, account, Login{Password: &password}), name)
		require.NoError(t, s.Grant(ctx, scope, parse(t, "SELECT")), name)

		_, err := s.Database(ctx, name)
		assert.NoError(t, err, name)
		_, err = s.Login(ctx, account)
		assert.NoError(t, err, name)
		held, err := s.Privileges(ctx, scope)
		assert.NoError(t, err, name)
		assert.Equal(t, "SELECT", held.String(), name)
		// A server that reads logins in its own character set knows other names by other bytes.
		if name != "größe 表" {
			assert.NoError(t, logIn(config, name, password, ""), name)
			assert.Error(t, logIn(config, name, name, ""), name)
		}

		require.NoError(t, s.DropAccount(ctx, account))
		require.NoError(t, s.DropDatabase(ctx, name))
		_, err = s.Database(ctx, name)
		assert.ErrorIs(t, err, ErrNotFound)
		_, err = s.Login(ctx, account)
		assert.ErrorIs(t, err, ErrNotFound)
		assert.ErrorIs(t, s.Grant(ctx, scope, parse(t, "SELECT")), ErrNotFound, "a grant never makes an account")
	}
}

func checkDefaults(t *testing.T, s *Server, isMariaDB bool) {
	ctx := t.Context()
	require.NoError(t, s.CreateDatabase(ctx, Database{Name: "shop"}))
	assert.ErrorContains(t, s.CreateDatabase(ctx, Database{Name: "shop"}), "exists")
	newest := "utf8mb4_0900_ai_ci"
	if isMariaDB {
		newest = "uca1400_ai_ci"
	}
	for _, wanted := range []Database{
		{"shop", "utf8", "utf8_general_ci"}, {"shop", "LATIN1", "Latin1_Bin"}, {"shop", "utf8mb4", newest}, {"shop", "binary", "binary"},
	} {
		require.NoError(t, s.AlterDatabase(ctx, wanted))
		actual, err := s.Database(ctx, "shop")
		require.NoError(t, err)
		assert.True(t, actual.HasCharacterSet(wanted.CharacterSet) && actual.HasCollation(wanted.Collation), "%v is shown as %v", wanted, actual)
		assert.False(t, actual.HasCharacterSet("ascii") || actual.HasCollation("ascii_bin"))
	}
	assert.ErrorContains(t, s.AlterDatabase(ctx, Database{"shop", "latin1", "ascii_bin"}), "not valid")
}

func checkPrivileges(t *testing.T, s *Server) {
	ctx, account := t.Context(), Account{"clerk", "LocalHost"}
	require.NoError(t, s.CreateAccount(ctx, account, Login{TLS: "SSL"}))
	stored, err := s.Login(ctx, account)
	require.NoError(t, err)
	assert.Equal(t, "SSL", stored.TLS)
	require.NoError(t, s.CreateDatabase(ctx, Database{Name: "books"}))
	require.NoError(t, s.change(ctx, "CREATE TABLE books.`it's``` (a INT, `b``, c` INT)"))

	assertHeld := func(scope Scope, wanted Privileges) {
		held, err := s.Privileges(ctx, scope)
		require.NoError(t, err)
		assert.Equal(t, wanted.Entries(), held.Entries(), scope)
		assert.Equal(t, wanted.Grantable, held.Grantable, "%s after %s", scope, wanted)
	}
	table := Scope{account, "books", "it's`"}
	scopes := []Scope{{account, Any, Any}, {account, "books", Any}, table}
	for _, scope := range scopes {
		steps := [][]string{{"SELECT", "INSERT"}, {"INSERT", "DROP"}, {"ALL"}, {"SELECT"}, {"USAGE"}}
		if scope == table {
			steps = append(steps, []string{"SELECT (a)", "UPDATE (a, `b``, c`)"}, []string{"SELECT", "UPDATE (a)"}, []string{"SELECT (a)"}, []string{"ALL"})
		}
		for i, entries := range steps {
			wanted := parse(t, entries...)
			wanted.Grantable = i%3 != 0
			require.NoError(t, s.SetPrivileges(ctx, scope, wanted), "%s on %s", wanted, scope)
			assertHeld(scope, wanted)
		}
		require.NoError(t, s.SetPrivileges(ctx, scope, Privileges{}))
		assertHeld(scope, Privileges{})
		require.NoError(t, s.Grant(ctx, scope, parse(t, "DELETE")))
	}
	for _, scope := range scopes {
		assert.ErrorIs(t, s.Grant(ctx, scope, parse(t, "SELECT")), ErrHeld)
		assert.Error(t, s.SetPrivileges(ctx, scope, parse(t, "SELCT")))
		assertHeld(scope, parse(t, "DELETE"))
	}
}
