package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

// labelPrefix starts the application_name of a holder, which goes on with its operation and who it is.
const labelPrefix = "corbel: "

// Terraform holds its creation lock for a moment whenever it locks any workspace, so that one is tried again.
const (
	briefAttempts = 20
	briefPause    = 25 * time.Millisecond
)

// sessionSettings has the server notice a vanished holder within a minute,
// leave a quiet one alone, and answer a commit only when it is on disk.
const sessionSettings = `
	SELECT set_config(name, wanted, false) FROM pg_settings JOIN (VALUES
		('tcp_keepalives_idle', '30'), ('tcp_keepalives_interval', '10'), ('tcp_keepalives_count', '3'),
		('tcp_user_timeout', '60000'), ('idle_session_timeout', '0'), ('synchronous_commit', 'on')
	) AS settings (name, wanted) USING (name)
	WHERE name <> 'synchronous_commit' OR setting = 'off'`

// errBusy is a failure to lock that is likely to pass in a moment.
var errBusy = errors.New("busy")

func (d database) Lock(ctx context.Context, place backend.Place, info backend.LockInfo) (backend.Writer, error) {
	conn, err := d.connect(ctx, labelPrefix+info.Operation+" by "+info.Who)
	if err != nil {
		return nil, err
	}
	w := &writer{reader: reader{conn: conn, tables: d.tables(), name: place.Workspace}, database: d}
	if err := d.acquire(ctx, w); err != nil {
		return nil, errors.Join(err, disconnect(conn))
	}
	return w, nil
}

func (d database) acquire(ctx context.Context, w *writer) error {
	if _, err := w.conn.Exec(ctx, sessionSettings); err != nil {
		return err
	}
	if err := d.prepare(ctx, w.conn); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		var locked bool
		err := pgx.BeginTxFunc(ctx, w.conn, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) (err error) {
			locked, err = d.lockRow(ctx, tx, w)
			return err
		})
		if errors.Is(err, errBusy) && attempt < briefAttempts {
			time.Sleep(briefPause)
			continue
		}
		if err == nil && locked || err != nil && !errors.Is(err, errBusy) {
			return err
		}
		holder, err := d.holder(ctx, w.conn, w.name)
		if err != nil {
			return err
		}
		return &backend.LockedError{Holder: holder, Advice: "The lock frees itself when that connection ends."}
	}
}

// lockRow gives the workspace a row if it has none, and tries the lock that is named after the row's id.
func (d database) lockRow(ctx context.Context, tx pgx.Tx, w *writer) (locked bool, err error) {
	var free bool
	err = tx.QueryRow(ctx, "SELECT bool_and(pg_try_advisory_xact_lock_shared(key)) FROM unnest($1::bigint[]) AS key",
		d.creationKeys()).Scan(&free)
	if err != nil || !free {
		return false, cmp.Or(err, errBusy)
	}
	_, err = tx.Exec(ctx, "INSERT INTO "+w.states+" (name, data) SELECT $1, $2 WHERE NOT EXISTS "+
		"(SELECT FROM "+w.states+" WHERE name = $1) ON CONFLICT (name) DO NOTHING", w.name, placeholder)
	if err != nil {
		return false, err
	}
	// The row's own lock keeps the last holder from deleting it meanwhile.
	err = tx.QueryRow(ctx, "SELECT id FROM "+w.states+" WHERE name = $1 FOR KEY SHARE", w.name).Scan(&w.id)
	if err != nil {
		return false, cmp.Or(unlessAbsent(err), errBusy)
	}
	err = tx.QueryRow(ctx, "SELECT pg_try_advisory_lock($1)", w.id).Scan(&locked)
	return locked, err
}

// creationKeys are the locks that stand for missing rows: Terraform's, and OpenTofu's since 1.10.
func (d database) creationKeys() []int64 {
	hash := fnv.New32()
	hash.Write([]byte(d.schema() + "\x00" + d.table()))
	return []int64{-1, -int64(hash.Sum32())}
}

// holder describes the connection that keeps a workspace from being locked. The server's process ID
// serves as the lock's ID. It is empty if there is no such connection.
func (d database) holder(ctx context.Context, conn *pgx.Conn, workspace string) (backend.LockInfo, error) {
	var (
		pid                  int
		label, role, address string
		since                *time.Time
	)
	err := conn.QueryRow(ctx, `
		SELECT pid, coalesce(application_name, ''), coalesce(usename, ''), coalesce(host(client_addr), ''), backend_start
		FROM pg_locks JOIN pg_stat_activity USING (pid), LATERAL (SELECT classid::bigint << 32 | objid::bigint AS key) AS whole
		WHERE locktype = 'advisory' AND objsubid = 1 AND mode = 'ExclusiveLock' AND granted AND datname = current_database()
			AND (key = ANY ($1) OR key IN (SELECT id FROM `+d.tables().states+` WHERE name = $2))
		ORDER BY key DESC LIMIT 1`, d.creationKeys(), workspace).Scan(&pid, &label, &role, &address, &since)
	if err != nil {
		return backend.LockInfo{}, unlessAbsent(err)
	}
	holder := backend.LockInfo{ID: strconv.Itoa(pid), Who: strings.TrimSuffix(role+"@"+address, "@"), Info: label}
	if description, ours := strings.CutPrefix(label, labelPrefix); ours {
		holder.Operation, holder.Who, _ = strings.Cut(description, " by ")
		holder.Info = "Corbel"
	}
	if since != nil {
		holder.Created = *since
	}
	return holder, nil
}

// ForceUnlock ends the holder's connection, through which alone it writes.
func (d database) ForceUnlock(ctx context.Context, place backend.Place, id string) error {
	conn, err := d.connect(ctx, "corbel")
	if err != nil {
		return err
	}
	defer disconnect(conn) //nolint:errcheck // nothing is left to save
	holder, err := d.holder(ctx, conn, place.Workspace)
	switch {
	case err != nil:
		return err
	case holder.ID == "":
		return backend.ErrNotLocked
	case holder.ID != id:
		return backend.WrongID(id, holder)
	}
	if _, err := conn.Exec(ctx, "SELECT pg_terminate_backend($1::text::int)", id); err != nil {
		return fmt.Errorf("cannot end the holder's connection: %w", err)
	}
	for err == nil && holder.ID == id {
		time.Sleep(briefPause)
		holder, err = d.holder(ctx, conn, place.Workspace)
	}
	return err
}
