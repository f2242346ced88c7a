package objectstore

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/journal"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

// An object cannot be appended to, so each record of a journal is one: STEM.journal/LOCK-ID/NUMBER.
// The lock's ID keeps a holder that was supplanted out of its successor's journal.
func segmentName(number int) string { return fmt.Sprintf("/%010d", number) }

var segmentKey = regexp.MustCompile(`^[^/]+/\d{10}$`)

func isFirstSegment(key string) bool { return strings.HasSuffix(key, segmentName(1)) }

// isSegment passes over probes, and the folders that some stores list as objects.
func (k Keys) isSegment(key string) bool {
	rest, ok := strings.CutPrefix(key, k.Journal())
	return ok && segmentKey.MatchString(rest)
}

type reader struct {
	bucket Bucket
	keys   Keys
	// stored is the state as it was last read or written.
	stored Object
	// probes are those that lay beside the journal when it was last listed.
	probes []string
}

func (r *reader) ReadState(ctx context.Context) (_ []byte, err error) {
	r.stored, err = r.bucket.Get(ctx, r.keys.State, statefile.MaxSize, statefile.ErrTooLarge)
	return r.stored.Data, err
}

func (r *reader) HasBackup(ctx context.Context) (bool, error) {
	key := r.keys.Backup("")
	listed, err := r.bucket.List(ctx, key, "")
	return slices.ContainsFunc(listed, func(entry Entry) bool { return entry.Key == key }), err
}

// segments lists the journal's objects in order.
func (r *reader) segments(ctx context.Context) ([]Entry, error) {
	listed, err := r.bucket.List(ctx, r.keys.Journal(), "")
	r.probes = nil
	for _, entry := range listed {
		if strings.HasPrefix(entry.Key, r.keys.probe("")) {
			r.probes = append(r.probes, entry.Key)
		}
	}
	listed = slices.DeleteFunc(listed, func(entry Entry) bool { return !r.keys.isSegment(entry.Key) })
	slices.SortFunc(listed, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	return listed, err
}

// ReadJournal joins the segments. The records' checksums tell if one is missing.
func (r *reader) ReadJournal(ctx context.Context) ([]byte, error) {
	listed, err := r.segments(ctx)
	if err != nil || len(listed) == 0 {
		return nil, err
	}
	segments, size := unretired(listed)
	if size > journal.MaxSize {
		return nil, journal.ErrTooLarge
	}
	parts := make([][]byte, len(segments))
	err = Each(ctx, segments, func(ctx context.Context, i int, segment Entry) error {
		found, err := r.bucket.Get(ctx, segment.Key, journal.MaxSize, journal.ErrTooLarge)
		if parts[i] = found.Data; err == nil && int64(len(found.Data)) != segment.Size {
			return backend.ErrMoved
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return bytes.Join(parts, nil), nil
}

// unretired leaves out journals whose removal has begun, and adds up the rest.
func unretired(listed []Entry) (segments []Entry, size int64) {
	retired := map[string]bool{}
	for _, segment := range listed {
		holder := path.Dir(segment.Key)
		if isFirstSegment(segment.Key) && segment.Size == 0 {
			retired[holder] = true
		}
		if !retired[holder] {
			segments, size = append(segments, segment), size+segment.Size
		}
	}
	return segments, size
}

func (*reader) Close() error { return nil }
