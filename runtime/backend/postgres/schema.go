package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// sequence numbers the states of every schema, because a state's number is the key of its lock.
const sequence = "public.global_states_id_seq"

// schemaLock keeps two first runs from creating the same table. Terraform uses no lock with two keys.
const schemaLock = "SELECT pg_advisory_xact_lock(hashtext('corbel'), 0)"

// prepare creates only what is missing, so a role without the right to create works once all is there.
func (d database) prepare(ctx context.Context, conn *pgx.Conn) error {
	t, schema := d.tables(), pgx.Identifier{d.schema()}.Sanitize()
	parts := []struct{ lookup, name, create string }{
		{"to_regnamespace", schema, "CREATE SCHEMA IF NOT EXISTS %s"},
		{"to_regclass", sequence, "CREATE SEQUENCE IF NOT EXISTS %s AS bigint"},
		{"to_regclass", t.states, "CREATE TABLE IF NOT EXISTS %s (id bigint PRIMARY KEY DEFAULT nextval('" + sequence + "'), name text UNIQUE, data text)"},
		{"to_regclass", t.backup, "CREATE TABLE IF NOT EXISTS %s (name text PRIMARY KEY, data text NOT NULL)"},
		{"to_regclass", t.journal, "CREATE TABLE IF NOT EXISTS %s (name text, position bigint, record bytea NOT NULL, PRIMARY KEY (name, position))"},
	}
	for _, part := range parts {
		var exists bool
		if err := conn.QueryRow(ctx, "SELECT "+part.lookup+"($1) IS NOT NULL", part.name).Scan(&exists); err != nil {
			return err
		}
		if exists {
			continue
		}
		if _, err := conn.Exec(ctx, schemaLock+"; "+fmt.Sprintf(part.create, part.name)); err != nil {
			return fmt.Errorf("cannot create %s: %w\nRun once as a role that may create it", part.name, err)
		}
	}
	return proveRights(ctx, conn, t)
}

// proveRights finds a right that is lacking before any object changes, and not when the run ends.
func proveRights(ctx context.Context, conn *pgx.Conn, t tables) error {
	rows, _ := conn.Query(ctx, `
		SELECT string_agg(needed, ', ') || ' on ' || name FROM (VALUES
			($1::text, '{SELECT,INSERT,UPDATE,DELETE}'::text[]), ($2, '{SELECT,INSERT,UPDATE}'), ($3, '{SELECT,INSERT,DELETE}')
		) AS tables (name, rights), unnest(rights) AS needed
		WHERE NOT has_table_privilege(name, needed) GROUP BY name ORDER BY name`, t.states, t.backup, t.journal)
	lacking, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err == nil && len(lacking) > 0 {
		return fmt.Errorf("the role lacks rights that a run needs; grant it %s", strings.Join(lacking, ", and "))
	}
	return err
}

// unlessAbsent drops the error of a row or a table that does not exist yet.
func unlessAbsent(err error) error {
	const undefinedTable = "42P01"
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && refused.Code == undefinedTable || errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	return err
}
