package s3

import (
	"bytes"
	"context"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/journal"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

// parallelReads stays within the connections that the SDK keeps open.
const parallelReads = 10

func (b bucket) Workspaces(ctx context.Context, _ backend.Place) ([]string, error) {
	c, err := b.connect(ctx)
	if err != nil {
		return nil, err
	}
	prefix := b.workspacePrefix() + "/"
	objects, err := c.list(ctx, prefix)
	var names []string
	for _, o := range objects {
		name, _, _ := strings.Cut(strings.TrimPrefix(*o.Key, prefix), "/")
		// A first run that crashed has left only its journal.
		if k := b.keys(name); *o.Key == k.state() || strings.HasPrefix(*o.Key, k.journal()) {
			names = append(names, name)
		}
	}
	return names, err
}

func (b bucket) Open(ctx context.Context, place backend.Place) (backend.Reader, error) {
	c, err := b.connect(ctx)
	if err != nil {
		return nil, err
	}
	return &reader{client: c, keys: b.keys(place.Workspace)}, nil
}

type reader struct {
	client *client
	keys
	// etag is the state's when it was last read or written, or empty if there was none.
	etag  string
	empty bool
}

func (r *reader) ReadState(ctx context.Context) ([]byte, error) {
	found, err := r.client.get(ctx, r.state(), statefile.MaxSize, statefile.ErrTooLarge)
	if err != nil {
		return nil, err
	}
	r.etag, r.empty = found.etag, len(found.data) == 0
	return found.data, nil
}

func (r *reader) HasBackup(ctx context.Context) (bool, error) {
	backups, err := r.client.list(ctx, r.backup())
	return len(backups) > 0 && *backups[0].Key == r.backup(), err
}

// ReadJournal joins the segments. The records' checksums tell if one is missing.
func (r *reader) ReadJournal(ctx context.Context) ([]byte, error) {
	listed, err := r.client.list(ctx, r.journal())
	if len(listed) == 0 {
		return nil, err
	}
	segments, size := unretired(listed)
	if size > journal.MaxSize {
		return nil, journal.ErrTooLarge
	}
	parts := make([][]byte, len(segments))
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(parallelReads)
	for i, segment := range segments {
		reads.Go(func() error {
			found, err := r.client.get(ctx, *segment.Key, journal.MaxSize, journal.ErrTooLarge)
			if parts[i] = found.data; err == nil && int64(len(found.data)) != aws.ToInt64(segment.Size) {
				return backend.ErrMoved
			}
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	return bytes.Join(parts, nil), nil
}

// unretired leaves out journals whose removal has begun, and adds up the rest.
func unretired(listed []types.Object) (segments []types.Object, size int64) {
	retired := map[string]bool{}
	for _, segment := range listed {
		holder := path.Dir(*segment.Key)
		if isFirstSegment(*segment.Key) && aws.ToInt64(segment.Size) == 0 {
			retired[holder] = true
		}
		if !retired[holder] {
			segments, size = append(segments, segment), size+aws.ToInt64(segment.Size)
		}
	}
	return segments, size
}

func (*reader) Close() error { return nil }
