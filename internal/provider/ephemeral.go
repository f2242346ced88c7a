package provider

import (
	"context"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
)

// Opener is a Provider whose Schema has Ephemerals.
type Opener interface {
	// ValidateEphemeral works before Configure.
	ValidateEphemeral(ctx context.Context, typeName string, config cty.Value) diag.List
	// Open runs to its end even if ctx is cancelled, as Apply does, because its response is the only way to release what it made.
	Open(ctx context.Context, typeName string, config cty.Value) (cty.Value, Lease, diag.List)
	// Renew and Release go to the process that answered Open, with the newest lease.
	Renew(ctx context.Context, typeName string, lease Lease) (Lease, diag.List)
	Release(ctx context.Context, typeName string, lease Lease) diag.List
}

// Lease is what a provider needs to keep an ephemeral resource open, and to close it.
type Lease struct {
	// Private is opaque, and can hold secrets.
	Private []byte
	// RenewAt is zero if it needs no renewal.
	RenewAt time.Time
}
