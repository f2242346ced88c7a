// Package postgres keeps state in a PostgreSQL database.
// It shares its table and its advisory locks with Terraform's pg backend.
package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

// Config says where the state is. Every field is optional.
type Config struct {
	// URL is postgres://USER@HOST/DATABASE?OPTIONS, and defaults to $PG_CONN_STR. What it leaves
	// out comes from PGPASSWORD, ~/.pgpass and libpq's other sources. A password is never exported.
	// Unless sslmode or PGSSLMODE is set, it is verify-full, or require for a loopback address.
	URL string
	// Schema defaults to $PG_SCHEMA_NAME, and then to terraform_remote_state.
	Schema string
	// Table defaults to $PG_TABLE_NAME, and then to states. OpenTofu can use another name; Terraform cannot.
	Table string
}

// New returns the backend, for [infra.StoreState] or [infra.RemoteState].
func New(c Config) infra.Backend { return database(c) }

const (
	// maxName is where PostgreSQL cuts a name short.
	maxName        = 63
	journalSuffix  = "_journal"
	backupSuffix   = "_backup"
	connectTimeout = 30 * time.Second
)

type database Config

func init() { backend.Register[database]() }

// Stored spells out what comes from the environment, which may have changed by the time it is read.
func (d database) Stored() backend.Stored {
	public, _ := withoutPassword(d.connString())
	return backend.Store("postgres", database{public, d.schema(), d.table()})
}

func (d database) Block() (string, []program.BackendArgument) {
	var arguments backend.Arguments
	public, _ := withoutPassword(d.URL)
	arguments.Text("conn_str", public)
	if public != "" {
		arguments[0].Exported = func() cty.Value { return cty.StringVal(withDefaultMode(public)) }
	}
	arguments.Text("schema_name", d.Schema)
	arguments.Text("table_name", d.Table)
	return "pg", arguments
}

// withoutPassword refuses a URL in which a password may have strayed into another part.
func withoutPassword(text string) (string, bool) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" || u.Opaque != "" || u.Fragment != "" ||
		strings.Contains(u.Path, "@") || u.Path == "" && strings.Contains(u.RawQuery, "@") {
		return "", false
	}
	if u.User != nil {
		u.User = url.User(u.User.Username())
	}
	options := u.Query()
	options.Del("password")
	options.Del("sslpassword")
	// Not every client reads a plus sign as a space.
	u.RawQuery = strings.ReplaceAll(options.Encode(), "+", "%20")
	return u.String(), true
}

func (d database) Check() error {
	_, wellFormed := withoutPassword(d.URL)
	switch {
	case d.URL != "" && !wellFormed:
		return errors.New("the postgres backend's URL must have the form postgres://USER@HOST/DATABASE, " +
			"with special characters percent-encoded")
	case len(d.schema()) > maxName:
		return fmt.Errorf("the postgres backend's Schema is longer than %d bytes", maxName)
	case len(d.table()+journalSuffix) > maxName:
		return fmt.Errorf("the postgres backend's Table is longer than %d bytes", maxName-len(journalSuffix))
	}
	return nil
}

func (d database) connString() string { return cmp.Or(d.URL, os.Getenv("PG_CONN_STR")) }
func (d database) table() string      { return cmp.Or(d.Table, os.Getenv("PG_TABLE_NAME"), "states") }

func (d database) schema() string {
	return cmp.Or(d.Schema, os.Getenv("PG_SCHEMA_NAME"), "terraform_remote_state")
}

// tables holds names that are quoted for SQL.
type tables struct{ states, journal, backup string }

func (d database) tables() tables {
	name := func(suffix string) string { return pgx.Identifier{d.schema(), d.table() + suffix}.Sanitize() }
	return tables{name(""), name(journalSuffix), name(backupSuffix)}
}

func (d database) Locate(place backend.Place) backend.Location {
	named := func(rows, suffix string) string {
		return fmt.Sprintf("%s '%s' of %s.%s%s in PostgreSQL", rows, place.Workspace, d.schema(), d.table(), suffix)
	}
	return backend.Location{State: named("row", ""), Backup: named("row", backupSuffix), Journal: named("rows", journalSuffix)}
}
