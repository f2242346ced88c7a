package objectstore

import (
	"context"
	"errors"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

// Holder reads the lock. One whose lease has lapsed has no holder.
func (b Backend[C]) Holder(ctx context.Context, place backend.Place) (*backend.LockInfo, error) {
	r, err := b.connect(ctx, place.Workspace)
	if err == nil {
		err = r.bucket.Lock().Vacant(ctx)
	}
	if locked, ok := errors.AsType[*backend.LockedError](err); ok {
		return &locked.Holder, nil
	}
	return nil, err
}
