// Package resolve settles which provider meets each of a program's requirements.
package resolve

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/export"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/bundled"
	"github.com/corbel-iac/corbel/internal/provider/install"
)

// Published returns the requirements that have to be installed.
func Published(requirements []*program.Requirement) []*program.Requirement {
	return slices.DeleteFunc(slices.Clone(requirements), func(r *program.Requirement) bool {
		_, isBundled := bundled.Lookup(r.Source)
		return isBundled || r.Source == addrs.BuiltIn
	})
}

// ForExport gives each provider the host that a run would, without installing any, and picks out the bundled ones.
func ForExport(requirements []*program.Requirement, options install.Options) (resolved []export.Resolved, own []bundled.Provider, err error) {
	for _, requirement := range requirements {
		if p, ok := bundled.Lookup(requirement.Source); ok {
			own, resolved = append(own, p), append(resolved, export.Resolved{Source: p.Source.String(), Version: p.Version})
		}
	}
	published := Published(requirements)
	if len(published) == 0 {
		return resolved, own, nil
	}
	sources, err := install.Hosts(published, options)
	for _, source := range sources {
		resolved = append(resolved, export.Resolved{Source: source.String()})
	}
	return resolved, own, err
}
