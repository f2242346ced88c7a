package job

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider"
)

const (
	// minRenewal keeps a provider whose clock is behind from being asked without a pause.
	minRenewal = 100 * time.Millisecond
	// leaseTimeout bounds a renewal and a closing, which no interrupt does.
	leaseTimeout = time.Minute
)

// leases lists the ephemeral resources that have been opened, each after those that it is made from.
type leases struct {
	mu     sync.Mutex
	closes []func()
}

// KeepOpen renews an ephemeral resource until the function that it returns, or CloseLeases, closes it.
// It keeps the provider's process for that long. Failures are warnings: what needs the value fails by itself.
func (j *Job) KeepOpen(p *Provider, opener provider.Opener, addr addrs.Object, lease provider.Lease) (closeIt func()) {
	typeName, release, unpin := addr.Instance.Resource.Type, j.Hold(p), j.Pool.Pin(p.Addr)
	renewing, stop := context.WithCancel(context.Background())
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for !lease.RenewAt.IsZero() {
			select {
			case <-renewing.Done():
				return
			case <-time.After(max(time.Until(lease.RenewAt), minRenewal)):
			}
			ctx, cancel := context.WithTimeout(context.Background(), leaseTimeout)
			renewed, problems := opener.Renew(ctx, typeName, lease)
			cancel()
			if j.ReportAt(addr, problems.AsWarnings()...); problems.HasErrors() {
				return
			}
			lease = renewed
		}
	})
	closeIt = sync.OnceFunc(func() {
		defer release()
		defer unpin()
		stop()
		renewer.Wait()
		ctx, cancel := context.WithTimeout(context.Background(), leaseTimeout)
		defer cancel()
		j.ReportAt(addr, opener.Release(ctx, typeName, lease).AsWarnings()...)
	})
	j.leases.mu.Lock()
	defer j.leases.mu.Unlock()
	j.leases.closes = append(j.leases.closes, closeIt)
	return closeIt
}

// CloseLeases closes the ephemeral resources that are still open, the latest first.
func (j *Job) CloseLeases() {
	j.leases.mu.Lock()
	closes := j.leases.closes
	j.leases.closes = nil
	j.leases.mu.Unlock()
	for _, closeIt := range slices.Backward(closes) {
		closeIt()
	}
}
