package pool

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider"
)

// Unconfigured returns a process that is never configured, and so never retired.
// A call of a function thus waits for no provider's settings.
func (p *Pool) Unconfigured(source addrs.Source) (provider.Provider, error) {
	return p.Client(addrs.ProviderConfig{Source: source, Alias: "(unconfigured)"})
}
