// Package objectstore keeps state in any store of objects that has conditional writes.
// It has the journal, the lease and the backups. A cloud supplies its names and its calls.
package objectstore

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

// Cloud is the settings of a backend. They hold no credentials, and are stored as JSON.
type Cloud interface {
	program.Backend
	// Check finds mistakes in the settings, without touching the store.
	Check() error
	Layout() Layout
	// Connect prepares the calls for the workspace that has the keys.
	Connect(ctx context.Context, keys Keys) (Bucket, error)
}

// Layout is where a cloud's objects lie, which for states is Terraform's choice.
type Layout struct {
	// Package is the backend's, in runtime/backend.
	Package string
	// Root turns a key into a URL, for people.
	Root string
	// Lease is how long a lock outlives its holder.
	Lease time.Duration
	Keys  func(workspace string) Keys
	// Prefix and Delimiter list the keys of the named workspaces, among others.
	Prefix, Delimiter string
	// Workspace names the only workspace to which a key can belong, given what follows Prefix.
	Workspace func(rest string) string
}

// Keys names a workspace's objects.
type Keys struct {
	State string
	// Stem starts the keys of Corbel's own objects, which no other tool may take for workspaces.
	Stem string
}

// Backup is the key of the backup that has the tag.
func (k Keys) Backup(tag string) string { return backend.BackupName(k.Stem, tag) }

// Journal starts the keys of the journal.
func (k Keys) Journal() string { return k.Stem + ".journal/" }

func (k Keys) probe(lockID string) string { return k.Journal() + "probe-" + lockID }

// Backend keeps state in a cloud.
type Backend[C Cloud] struct {
	Cloud C `json:"config"`
}

// Block gives the matching backend block.
func (b Backend[C]) Block() (string, []program.BackendArgument) { return b.Cloud.Block() }

// Check finds mistakes in the settings.
func (b Backend[C]) Check() error { return b.Cloud.Check() }

// Stored describes the backend.
func (b Backend[C]) Stored() backend.Stored { return backend.Store(b.Cloud.Layout().Package, b) }

// Locate names the objects.
func (b Backend[C]) Locate(place backend.Place) backend.Location {
	layout := b.Cloud.Layout()
	keys := layout.Keys(place.Workspace)
	return backend.Location{State: layout.Root + keys.State, Backup: layout.Root + keys.Backup(""), Journal: layout.Root + keys.Journal()}
}

func (b Backend[C]) connect(ctx context.Context, workspace string) (*reader, error) {
	keys := b.Cloud.Layout().Keys(workspace)
	bucket, err := b.Cloud.Connect(ctx, keys)
	return &reader{bucket: bucket, keys: keys}, err
}

// Workspaces lists those that have a state or a journal.
func (b Backend[C]) Workspaces(ctx context.Context, _ backend.Place) ([]string, error) {
	r, err := b.connect(ctx, backend.DefaultWorkspace)
	if err != nil {
		return nil, err
	}
	layout := b.Cloud.Layout()
	listed, err := r.bucket.List(ctx, layout.Prefix, layout.Delimiter)
	var names []string
	for _, entry := range listed {
		name := layout.Workspace(entry.Key[len(layout.Prefix):])
		if keys := layout.Keys(name); name != "" && (entry.Key == keys.State || keys.isSegment(entry.Key)) {
			names = append(names, name)
		}
	}
	return names, err
}

// Open gives access without the lock, for which the right to list and read is enough.
func (b Backend[C]) Open(ctx context.Context, place backend.Place) (backend.Reader, error) {
	r, err := b.connect(ctx, place.Workspace)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Lock proves that the store does what a run needs before it takes the lock, so that a refusal leaves none behind.
func (b Backend[C]) Lock(ctx context.Context, place backend.Place, info backend.LockInfo) (backend.Writer, error) {
	r, err := b.connect(ctx, place.Workspace)
	if err != nil {
		return nil, err
	}
	lock, layout := r.bucket.Lock(), b.Cloud.Layout()
	if err := lock.Vacant(ctx); err != nil {
		return nil, err
	}
	// Giving up on a write that is under way could leave a lock that nobody holds.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), AnswerTimeout)
	defer cancel()
	if err := probe(ctx, r.bucket, r.keys.probe(info.ID)); err != nil {
		return nil, err
	}
	held, err := acquire(ctx, lock, info, layout.Lease)
	if err != nil {
		return nil, err
	}
	return &writer{reader: r, root: layout.Root, id: info.ID, lease: held}, nil
}

// probeAttempts allows for runs that get the lock meanwhile, and take the probe for one that was left behind.
const probeAttempts = 3

// probe writes and deletes an object where the journal will be.
func probe(ctx context.Context, bucket Bucket, key string) error {
	content := []byte("{}")
	var err error
	for range probeAttempts {
		var version string
		if version, err = bucket.Put(ctx, key, content); err != nil {
			return err
		}
		if imitation, ok := bucket.(Imitation); ok {
			err = imitation.ProveConditions(ctx, key, version, content)
		}
		if err == nil {
			break
		}
	}
	if deleteErr := bucket.Delete(ctx, key); err == nil {
		return deleteErr
	}
	return err
}

// ForceUnlock takes the lock from the holder that has the ID.
func (b Backend[C]) ForceUnlock(ctx context.Context, place backend.Place, id string) error {
	r, err := b.connect(ctx, place.Workspace)
	if err != nil {
		return err
	}
	return r.bucket.Lock().Break(ctx, id)
}

// PlainURL reports whether an endpoint is an http or https URL that holds no credentials.
func PlainURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && slices.Contains([]string{"http", "https"}, u.Scheme) && u.Host != "" && u.User == nil && u.RawQuery == ""
}
