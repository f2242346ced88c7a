package s3

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

// S3 cannot append, so each record of a journal is an object: KEY.journal/LOCK-ID/NUMBER.
// The lock's ID keeps a holder that was supplanted out of its successor's journal.
func segmentName(number int) string { return fmt.Sprintf("/%010d", number) }

func isFirstSegment(key string) bool { return strings.HasSuffix(key, segmentName(1)) }

func (b bucket) Lock(ctx context.Context, place backend.Place, info backend.LockInfo) (backend.Writer, error) {
	c, err := b.connect(ctx)
	if err != nil {
		return nil, err
	}
	k := b.keys(place.Workspace)
	info.Path = b.Bucket + "/" + k.state()
	held, err := c.acquire(ctx, k.lock(), info, b.lease())
	if err != nil {
		return nil, err
	}
	return &writer{reader: reader{client: c, keys: k}, lease: held}, nil
}

type writer struct {
	reader
	lease    *lease
	segments int
}

// Append looks at the lock after it has written: if it is still held then, any successor will find the record.
func (w *writer) Append(ctx context.Context, record []byte) error {
	// A stray first segment would pass for a whole journal.
	if w.segments == 0 {
		if _, err := w.lease.verify(ctx); err != nil {
			return err
		}
	}
	w.segments++
	key := w.journal() + w.lease.id + segmentName(w.segments)
	if err := w.client.put(ctx, key, record); err != nil {
		return err
	}
	_, err := w.lease.verify(ctx)
	if errors.Is(err, backend.ErrLockLost) {
		return errors.Join(err, w.client.delete(ctx, key))
	}
	return err
}

func (w *writer) Backup(ctx context.Context, tag string) (string, error) {
	if err := w.lease.renew(ctx); err != nil || w.empty {
		return "", err
	}
	key := backend.BackupName(w.state(), tag)
	err := w.client.copy(ctx, w.state(), w.etag, key)
	if errors.Is(err, errConflict) {
		err = backend.ErrChanged
	}
	return "s3://" + *w.client.bucket + "/" + key, err
}

// WriteState replaces only the state that was read, so even a holder that stalls past its lease overwrites nobody's work.
func (w *writer) WriteState(ctx context.Context, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	err := w.lease.renew(ctx)
	var etag string
	if err == nil {
		etag, err = w.client.swap(ctx, w.state(), w.etag, content.Bytes())
	}
	if errors.Is(err, errConflict) {
		etag, err = w.confirm(ctx, content.Bytes())
	}
	if err == nil {
		w.etag, w.empty = etag, false
	}
	return err
}

// confirm tells a write whose answer was lost from one that was refused.
func (w *writer) confirm(ctx context.Context, content []byte) (etag string, err error) {
	found, err := w.client.get(ctx, w.state(), statefile.MaxSize, statefile.ErrTooLarge)
	if err == nil && !bytes.Equal(found.data, content) {
		err = backend.ErrChanged
	}
	return found.etag, err
}

// RemoveJournal empties the first segment before it deletes the others, and deletes that one
// last. So a removal that was cut short cannot be taken for a journal that has lost segments.
func (w *writer) RemoveJournal(ctx context.Context) error {
	listed, err := w.client.list(ctx, w.journal())
	if err != nil {
		return err
	}
	// If the lock is still held, nothing that was listed is a successor's.
	if _, err := w.lease.verify(ctx); err != nil {
		return err
	}
	var first, rest []types.ObjectIdentifier
	for _, segment := range listed {
		if !isFirstSegment(*segment.Key) {
			rest = append(rest, types.ObjectIdentifier{Key: segment.Key})
			continue
		}
		first = append(first, types.ObjectIdentifier{Key: segment.Key})
		if err := w.client.put(ctx, *segment.Key, nil); err != nil {
			return err
		}
	}
	w.segments = 0
	if err := w.client.deleteAll(ctx, rest); err != nil {
		return err
	}
	return w.client.deleteAll(ctx, first)
}

func (w *writer) Delete(ctx context.Context) error {
	if err := w.lease.renew(ctx); err != nil {
		return err
	}
	listed, err := w.client.list(ctx, w.state()+".")
	if err != nil {
		return err
	}
	var doomed []types.ObjectIdentifier
	for _, o := range listed {
		if backend.IsBackup(w.state(), *o.Key) {
			doomed = append(doomed, types.ObjectIdentifier{Key: o.Key})
		}
	}
	return w.client.deleteAll(ctx, append(doomed, types.ObjectIdentifier{Key: new(w.state())}))
}

func (w *writer) Close() error { return w.lease.release() }
