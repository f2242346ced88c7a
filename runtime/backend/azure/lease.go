package azure

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/lease"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
)

// holderKey is the entry of the state's metadata that describes the lock's holder.
const holderKey = "terraformlockid"

// blobLease is the service's own lease on the state's blob. Terraform takes an endless one, and Corbel one that lapses.
type blobLease struct {
	*client
	lease *lease.BlobClient
}

func (l *blobLease) blob() *blob.Client { return l.container.NewBlobClient(l.state) }

// properties are zero if there is no blob. The names of the metadata are in lower case.
func (l *blobLease) properties(ctx context.Context) (blob.GetPropertiesResponse, error) {
	found, err := l.blob().GetProperties(ctx, nil)
	metadata := map[string]*string{}
	for name, text := range found.Metadata {
		metadata[strings.ToLower(name)] = text
	}
	if found.Metadata = metadata; bloberror.HasCode(err, bloberror.BlobNotFound) {
		return found, nil
	}
	return found, failure("read", l.state, err)
}

func (l *blobLease) Vacant(ctx context.Context) error {
	found, err := l.properties(ctx)
	if err != nil || value(found.LeaseStatus) != lease.StatusTypeLocked {
		return err
	}
	var holder backend.LockInfo
	record, _ := base64.StdEncoding.DecodeString(value(found.Metadata[holderKey]))
	_ = json.Unmarshal(record, &holder) // A lease that describes no holder still locks.
	if value(found.LeaseDuration) == lease.DurationTypeFixed {
		return objectstore.Held(holder, longestLease)
	}
	return objectstore.Held(holder, 0)
}

func (l *blobLease) Acquire(ctx context.Context, info backend.LockInfo, length time.Duration) (err error) {
	if l.lease, err = lease.NewBlobClient(l.blob(), &lease.BlobClientOptions{LeaseID: &info.ID}); err != nil {
		return err
	}
	if err := l.take(ctx, length); err != nil {
		return err
	}
	l.leaseID = &info.ID
	found, err := l.properties(ctx)
	if err == nil {
		info.Path = l.path
		record, _ := json.Marshal(info)
		l.metadata = found.Metadata
		l.metadata[holderKey] = new(base64.StdEncoding.EncodeToString(record))
		err = l.setMetadata(ctx, l.metadata)
	}
	if err != nil {
		_, _ = l.lease.ReleaseLease(ctx, nil) // It lapses otherwise.
	}
	return err
}

// take makes an empty blob if there is none to lease.
func (l *blobLease) take(ctx context.Context, length time.Duration) error {
	for range objectstore.Attempts {
		_, err := l.lease.AcquireLease(ctx, int32(length/time.Second), nil)
		if bloberror.HasCode(err, bloberror.LeaseAlreadyPresent, bloberror.LeaseIsBreakingAndCannotBeAcquired) {
			break
		}
		if !bloberror.HasCode(err, bloberror.BlobNotFound) {
			return failure("lease", l.state, err)
		}
		// Another run may have made it first, and may have leased it too.
		if _, err := l.Swap(ctx, l.state, "", nil); err != nil && !errors.Is(err, objectstore.ErrConflict) && !errors.Is(err, backend.ErrLockLost) {
			return err
		}
	}
	return cmp.Or(l.Vacant(ctx), error(&backend.LockedError{}))
}

func (l *blobLease) setMetadata(ctx context.Context, metadata map[string]*string) error {
	_, err := l.blob().SetMetadata(ctx, metadata, &blob.SetMetadataOptions{AccessConditions: l.access(l.state)})
	return failure("write", l.state, err)
}

func (l *blobLease) Renew(ctx context.Context) error {
	_, err := l.lease.RenewLease(ctx, nil)
	if bloberror.HasCode(err, bloberror.BlobNotFound) {
		return fmt.Errorf("%w: the state was deleted", backend.ErrLockLost)
	}
	return failure("renew the lease of", l.state, err)
}

// Verify renews, which costs no more and leaves the ETag alone.
func (l *blobLease) Verify(ctx context.Context) error { return l.Renew(ctx) }

// Release takes away a blob that was made only in order to lock, unless it has snapshots.
func (l *blobLease) Release(ctx context.Context) error {
	if found, err := l.properties(ctx); err == nil && value(found.ContentLength) == 0 {
		if _, err := l.blob().Delete(ctx, &blob.DeleteOptions{AccessConditions: l.access(l.state)}); err == nil || bloberror.HasCode(err, bloberror.BlobNotFound) {
			return nil
		}
	}
	others := maps.Clone(l.metadata)
	delete(others, holderKey)
	err := l.setMetadata(ctx, others)
	_, releaseErr := l.lease.ReleaseLease(ctx, nil)
	return cmp.Or(failure("release the lease of", l.state, releaseErr), err)
}

func (l *blobLease) Break(ctx context.Context, id string) error {
	err := l.Vacant(ctx)
	switch locked, ok := errors.AsType[*backend.LockedError](err); {
	case !ok:
		return cmp.Or(err, backend.ErrNotLocked)
	case locked.Holder.ID != id && locked.Holder.ID != "":
		return backend.WrongID(id, locked.Holder)
	}
	theirs, err := lease.NewBlobClient(l.blob(), nil)
	if err == nil {
		_, err = theirs.BreakLease(ctx, &lease.BlobBreakOptions{BreakPeriod: new(int32(0))})
	}
	return failure("break the lease of", l.state, err)
}
