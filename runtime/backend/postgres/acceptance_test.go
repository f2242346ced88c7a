//go:build acceptance

package postgres

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

func TestAcceptancePostgres(t *testing.T) {
	server := lab.StartPostgres(t)
	t.Setenv("PGPASSWORD", lab.Secret) // A directory remembers a backend without its password.
	t.Run("contract", func(t *testing.T) {
		statetest.Contract(t, func(t *testing.T) statetest.Subject { return newFixture(t, server).subject() })
	})
	for name, test := range map[string]func(fixture){
		"with OpenTofu":                     withOpenTofu,
		"OpenTofu's creation lock":          creationLock,
		"a role that may not create":        unprivilegedRole,
		"a wrong password is not repeated":  wrongPassword,
		"the server's timeouts spare locks": idleTimeout,
		"TLS is required":                   tlsIsRequired,
	} {
		t.Run(name, func(t *testing.T) { test(newFixture(t, server)) })
	}
}

// fixture is a schema that does not exist yet.
type fixture struct {
	*testing.T
	database
	admin *pgx.Conn
}

func newFixture(t *testing.T, server lab.Database) fixture {
	admin, err := pgx.Connect(t.Context(), server.DSN)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, admin.Close(context.Background())) })
	return fixture{t, database{URL: server.DSN, Schema: `It's "odd"; %s ` + rand.Text()}, admin}
}

func (f fixture) exec(statement string, arguments ...any) {
	f.Helper()
	_, err := f.admin.Exec(f.Context(), statement, arguments...)
	require.NoError(f, err)
}

func (f fixture) subject() statetest.Subject {
	return statetest.Subject{
		Backend: New(Config(f.database)), Dir: f.TempDir(),
		Overwrite: func(content []byte) { f.exec("UPDATE "+f.tables().states+" SET data = $1", string(content)) },
		Remove:    func() { f.exec("DELETE FROM " + f.tables().states) },
		Backup: func(tag string) (content []byte) {
			require.NoError(f, f.admin.QueryRow(f.Context(), "SELECT data FROM "+f.tables().backup+" WHERE split_part(name, '/', 2) = $1", tag).Scan(&content))
			return content
		},
	}
}

func (f fixture) lock() (*store.Session, error) {
	opened, err := store.Open(f.database, store.Options{Dir: f.TempDir()})
	require.NoError(f, err)
	return opened.Lock(f.Context(), store.LockRequest{})
}

func (f fixture) apply(name string) {
	f.Helper()
	session, err := f.lock()
	require.NoError(f, err)
	statetest.Create(f, session, name)
	require.NoError(f, session.Close())
}

func withOpenTofu(f fixture) {
	f.Schema = ""
	statetest.WithOpenTofu(f.T, f.subject(), "PGPASSWORD="+lab.Secret)
}

// creationLock shows that the key is OpenTofu's, by having it stop OpenTofu too.
func creationLock(f fixture) {
	f.Schema, f.Table = "creation", "stacks"
	tofu := lab.Tofu{Dir: f.TempDir(), Env: []string{"PG_CONN_STR=" + f.URL, "PG_SCHEMA_NAME=creation", "PG_TABLE_NAME=stacks"}}
	require.NoError(f, os.WriteFile(filepath.Join(tofu.Dir, "main.tf"), []byte("terraform {\n  backend \"pg\" {}\n}\n"), 0o600))
	tofu.Run(f, "init")
	for _, key := range f.creationKeys() {
		f.exec("SELECT pg_advisory_unlock_all(), pg_advisory_lock($1)", key)
		_, err := f.lock()
		assert.ErrorContains(f, err, "locked by postgres@127.0.0.1")
	}
	assert.Contains(f, tofu.Try(f, "plan").Stderr, "lock")
	f.exec("SELECT pg_advisory_unlock_all()")
	f.apply("a")
	assert.Equal(f, "terraform_data.a\n", tofu.Run(f, "state", "list"))
}

func unprivilegedRole(f fixture) {
	f.exec("CREATE ROLE deployer LOGIN PASSWORD '" + lab.Secret + "'")
	deployer := f
	deployer.URL = strings.Replace(f.URL, "//postgres:", "//deployer:", 1)
	_, err := deployer.lock()
	assert.ErrorContains(f, err, "Run once as a role that may create it")

	f.apply("a")
	schema := pgx.Identifier{f.Schema}.Sanitize()
	f.exec("GRANT USAGE ON SCHEMA " + schema + " TO deployer; GRANT USAGE ON SEQUENCE " + sequence + " TO deployer; " +
		"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA " + schema + " TO deployer")
	deployer.apply("b")
	f.exec("REVOKE DELETE ON " + f.tables().journal + " FROM deployer")
	_, err = deployer.lock()
	assert.ErrorContains(f, err, "grant it DELETE on "+f.tables().journal)
	f.exec("GRANT DELETE ON " + f.tables().journal + " TO deployer")

	session, err := f.lock()
	require.NoError(f, err)
	_, err = deployer.lock()
	assert.ErrorContains(f, err, "(Corbel, lock ID")
	require.NoError(f, session.Close())
}

func wrongPassword(f fixture) {
	f.URL = strings.Replace(f.URL, lab.Secret, "hunter2", 1)
	_, err := f.lock()
	require.ErrorContains(f, err, "password authentication failed")
	assert.NotContains(f, err.Error(), "hunter2")
}

func tlsIsRequired(f fixture) {
	f.Setenv("PGSSLMODE", "")
	f.URL = strings.TrimSuffix(f.URL, "?sslmode=disable")
	_, err := f.lock()
	assert.ErrorContains(f, err, "add sslmode=disable")
	f.Setenv("PGSSLMODE", "prefer")
	f.apply("a")
}

func idleTimeout(f fixture) {
	f.URL += "&idle_session_timeout=500"
	session, err := f.lock()
	require.NoError(f, err)
	f.exec("SELECT pg_sleep(0.7)")
	statetest.Create(f, session, "a")
	require.NoError(f, session.Close())
}
