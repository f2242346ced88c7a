package objectstore

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

type writer struct {
	*reader
	root, id string
	lease    *lease
	appended int
}

// ReadJournal also clears away the probes of runs that were killed. One that stays does no harm, and is tried again.
func (w *writer) ReadJournal(ctx context.Context) ([]byte, error) {
	log, err := w.reader.ReadJournal(ctx)
	if len(w.probes) > 0 {
		_ = w.bucket.Delete(ctx, w.probes...)
	}
	return log, err
}

// Append looks at the lock after it has written: if it is still held then, any successor will find the record.
func (w *writer) Append(ctx context.Context, record []byte) error {
	// A stray first segment would pass for a whole journal.
	if w.appended == 0 {
		if err := w.lease.hold(ctx); err != nil {
			return err
		}
	}
	w.appended++
	key := w.keys.Journal() + w.id + segmentName(w.appended)
	if _, err := w.bucket.Put(ctx, key, record); err != nil {
		return err
	}
	err := w.lease.hold(ctx)
	if errors.Is(err, backend.ErrLockLost) {
		return errors.Join(err, w.bucket.Delete(ctx, key))
	}
	return err
}

// Backup uploads what it has read, since each store has rules and permissions of its own for a copy.
func (w *writer) Backup(ctx context.Context, tag string) (string, error) {
	if len(w.stored.Data) == 0 {
		return "", nil
	}
	if err := w.lease.hold(ctx); err != nil {
		return "", err
	}
	_, err := w.bucket.Put(ctx, w.keys.Backup(tag), w.stored.Data)
	return w.root + w.keys.Backup(tag), err
}

func (w *writer) backups(ctx context.Context) (keys []string, err error) {
	listed, err := w.bucket.List(ctx, w.keys.Stem+".", "")
	for _, entry := range listed {
		if backend.IsBackup(w.keys.Stem, entry.Key) {
			keys = append(keys, entry.Key)
		}
	}
	return keys, err
}

func (w *writer) RewriteBackups(ctx context.Context, rewrite backend.Rewrite) error {
	keys, err := w.backups(ctx)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if err := w.rewriteBackup(ctx, key, rewrite); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) rewriteBackup(ctx context.Context, key string, rewrite backend.Rewrite) error {
	found, err := w.bucket.Get(ctx, key, statefile.MaxSize, statefile.ErrTooLarge)
	if err != nil {
		return err
	}
	content, err := rewrite(w.root+key, found.Data)
	if content == nil {
		return err
	}
	if err := w.lease.hold(ctx); err != nil {
		return err
	}
	_, err = w.bucket.Put(ctx, key, content)
	return err
}

// WriteState replaces only the state that was read, so even a holder that stalls past its lease overwrites nobody's work.
func (w *writer) WriteState(ctx context.Context, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	if err := w.lease.hold(ctx); err != nil {
		return err
	}
	version, err := w.bucket.Swap(ctx, w.keys.State, w.stored.Version, content.Bytes())
	if errors.Is(err, ErrConflict) {
		version, err = w.confirm(ctx, content.Bytes())
	}
	if err == nil {
		w.stored = Object{Data: content.Bytes(), Version: version}
	}
	return err
}

// confirm tells a write whose answer was lost from one that was refused.
func (w *writer) confirm(ctx context.Context, content []byte) (version string, err error) {
	found, err := w.bucket.Get(ctx, w.keys.State, statefile.MaxSize, statefile.ErrTooLarge)
	if err == nil && !bytes.Equal(found.Data, content) {
		err = backend.ErrChanged
	}
	return found.Version, err
}

// RemoveJournal empties the first segment before it deletes the others, and deletes that one
// last. So a removal that was cut short cannot be taken for a journal that has lost segments.
func (w *writer) RemoveJournal(ctx context.Context) error {
	listed, err := w.segments(ctx)
	if err != nil {
		return err
	}
	// If the lock is still held, nothing that was listed is a successor's.
	if err := w.lease.hold(ctx); err != nil {
		return err
	}
	var first, rest []string
	for _, segment := range listed {
		if !isFirstSegment(segment.Key) {
			rest = append(rest, segment.Key)
			continue
		}
		first = append(first, segment.Key)
		if _, err := w.bucket.Put(ctx, segment.Key, nil); err != nil {
			return err
		}
	}
	w.appended = 0
	if err := w.bucket.Delete(ctx, rest...); err != nil {
		return err
	}
	return w.bucket.Delete(ctx, first...)
}

// Delete takes the state last, since a backup without one stops every command.
func (w *writer) Delete(ctx context.Context) error {
	backups, err := w.backups(ctx)
	if err != nil {
		return err
	}
	if err := w.lease.hold(ctx); err != nil {
		return err
	}
	if err := w.bucket.Delete(ctx, backups...); err != nil {
		return err
	}
	return w.bucket.Delete(ctx, w.keys.State)
}

func (w *writer) Close() error { return w.lease.release() }
