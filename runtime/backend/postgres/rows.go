package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/corbel-iac/corbel/internal/compat"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/journal"
)

// placeholder fills a row that was made in order to lock it. Terraform cannot read an empty one.
const placeholder = `{"version":4,"terraform_version":"` + compat.TerraformVersion + `","serial":0,"lineage":"","outputs":{},"resources":[]}`

// maxSize keeps a state below the gigabyte that PostgreSQL allows a value.
const maxSize = 1000 << 20

func (d database) Workspaces(ctx context.Context, _ backend.Place) ([]string, error) {
	conn, err := d.connect(ctx, "corbel")
	if err != nil {
		return nil, err
	}
	rows, _ := conn.Query(ctx, "SELECT name FROM "+d.tables().states+" WHERE name IS NOT NULL")
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return names, errors.Join(unlessAbsent(err), disconnect(conn))
}

func (d database) Open(ctx context.Context, place backend.Place) (backend.Reader, error) {
	conn, err := d.connect(ctx, "corbel")
	if err != nil {
		return nil, err
	}
	return &reader{conn: conn, tables: d.tables(), name: place.Workspace}, nil
}

type reader struct {
	conn *pgx.Conn
	tables
	name string
	// version is the transaction that wrote the row as it was last seen.
	version string
}

func (r *reader) ReadState(ctx context.Context) ([]byte, error) {
	var data []byte
	err := r.conn.QueryRow(ctx, "SELECT data, xmin::text FROM "+r.states+" WHERE name = $1", r.name).Scan(&data, &r.version)
	if err != nil || string(data) == placeholder {
		return nil, unlessAbsent(err)
	}
	return data, nil
}

func (r *reader) HasBackup(ctx context.Context) (bool, error) {
	err := r.conn.QueryRow(ctx, "SELECT FROM "+r.backup+" WHERE name = $1", r.name).Scan()
	return err == nil, unlessAbsent(err)
}

func (r *reader) ReadJournal(ctx context.Context) ([]byte, error) {
	var log, record []byte
	var size int64
	rows, _ := r.conn.Query(ctx, "SELECT record, sum(octet_length(record)) OVER () FROM "+r.journal+
		" WHERE name = $1 ORDER BY position", r.name)
	_, err := pgx.ForEachRow(rows, []any{&record, &size}, func() error {
		if size > journal.MaxSize {
			return journal.ErrTooLarge
		}
		log = append(log, record...)
		return nil
	})
	return log, unlessAbsent(err)
}

func (r *reader) Close() error { return disconnect(r.conn) }

// writer writes through the connection that holds the lock and never opens another, so it cannot outlast the lock.
type writer struct {
	reader
	database database
	id       int64
	records  int64
}

func (w *writer) exec(ctx context.Context, statement string, arguments ...any) error {
	_, err := w.conn.Exec(ctx, statement, arguments...)
	return w.explain(err)
}

func (w *writer) explain(err error) error {
	if err != nil && w.conn.IsClosed() {
		return fmt.Errorf("%w along with the connection: %w", backend.ErrLockLost, err)
	}
	return err
}

func (w *writer) Append(ctx context.Context, record []byte) error {
	w.records++
	return w.exec(ctx, "INSERT INTO "+w.journal+" (name, position, record) VALUES ($1, $2, $3)", w.name, w.records, record)
}

// Backup puts a slash before the tag, which no workspace has in its name.
func (w *writer) Backup(ctx context.Context, tag string) (string, error) {
	name := strings.TrimSuffix(w.name+"/"+tag, "/")
	done, err := w.conn.Exec(ctx, "INSERT INTO "+w.backup+" (name, data) SELECT $3, data FROM "+w.states+
		" WHERE id = $1 AND xmin::text = $2 AND data NOT IN ('', $4) ON CONFLICT (name) DO UPDATE SET data = excluded.data",
		w.id, w.version, name, placeholder)
	if done.RowsAffected() == 0 {
		return "", w.explain(err)
	}
	return w.database.Locate(backend.Place{Workspace: name}).Backup, nil
}

func (w *writer) RewriteBackups(ctx context.Context, rewrite backend.Rewrite) error {
	rows, _ := w.conn.Query(ctx, "SELECT name FROM "+w.backup+" WHERE split_part(name, '/', 1) = $1", w.name)
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return w.explain(err)
	}
	for _, name := range names {
		if err := w.rewriteBackup(ctx, name, rewrite); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) rewriteBackup(ctx context.Context, name string, rewrite backend.Rewrite) error {
	var content []byte
	if err := w.conn.QueryRow(ctx, "SELECT data FROM "+w.backup+" WHERE name = $1", name).Scan(&content); err != nil {
		return w.explain(err)
	}
	content, err := rewrite(w.database.Locate(backend.Place{Workspace: name}).Backup, content)
	if content == nil {
		return err
	}
	return w.exec(ctx, "UPDATE "+w.backup+" SET data = $2 WHERE name = $1", name, string(content))
}

func (w *writer) WriteState(ctx context.Context, write func(io.Writer) error) error {
	var content strings.Builder
	if err := write(&content); err != nil {
		return err
	}
	if content.Len() > maxSize {
		return fmt.Errorf("the state is larger than the postgres backend's limit of %d MiB; split the stack", maxSize>>20)
	}
	err := w.conn.QueryRow(ctx, "UPDATE "+w.states+" SET data = $3 WHERE id = $1 AND xmin::text = $2 RETURNING xmin::text",
		w.id, w.version, content.String()).Scan(&w.version)
	if errors.Is(err, pgx.ErrNoRows) {
		return backend.ErrChanged
	}
	return w.explain(err)
}

func (w *writer) RemoveJournal(ctx context.Context) error {
	return w.exec(ctx, "DELETE FROM "+w.journal+" WHERE name = $1", w.name)
}

// Delete leaves a placeholder, which Close then removes.
func (w *writer) Delete(ctx context.Context) error {
	return w.exec(ctx, "WITH dropped AS (DELETE FROM "+w.backup+" WHERE split_part(name, '/', 1) = $1) UPDATE "+w.states+
		" SET data = $2 WHERE name = $1", w.name, placeholder)
}

// Close takes away a row that was made only in order to lock. It does not leave the
// unlocking to the end of the connection, which the server sees to in its own time.
func (w *writer) Close() error {
	if w.conn.IsClosed() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	err := w.exec(ctx, "DELETE FROM "+w.states+" WHERE id = $1 AND data = $2 AND NOT EXISTS "+
		"(SELECT FROM "+w.journal+" WHERE name = $3)", w.id, placeholder, w.name)
	err = errors.Join(err, w.exec(ctx, "SELECT pg_advisory_unlock_all()"), disconnect(w.conn))
	if errors.Is(err, backend.ErrLockLost) {
		return nil
	}
	return err
}
