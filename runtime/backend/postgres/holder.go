package postgres

import (
	"context"
	"errors"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

func (d database) Holder(ctx context.Context, place backend.Place) (*backend.LockInfo, error) {
	conn, err := d.connect(ctx, "corbel")
	if err != nil {
		return nil, err
	}
	holder, err := d.holder(ctx, conn, place.Workspace)
	if err = errors.Join(err, disconnect(conn)); err != nil || holder.ID == "" {
		return nil, err
	}
	return &holder, nil
}
