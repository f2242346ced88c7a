// Package bundled lists the providers that are compiled into this program.
// It does not import the framework that they are written with.
package bundled

import (
	"context"
	"errors"

	"github.com/corbel-iac/corbel/internal/addrs"
)

// Provider is a provider that this program can serve. It has no lock entry.
type Provider struct {
	// Source always has a host.
	Source  addrs.Source
	Version string
}

// Lookup finds the bundled provider that a source names.
func Lookup(source addrs.Source) (Provider, bool) { return Provider{}, false }

// All lists the bundled providers, ordered by source.
func All() []Provider { return nil }

// WriteMirror writes a filesystem mirror from which OpenTofu and Terraform can run the providers.
func WriteMirror(dir string, providers []Provider) error {
	return errors.New("bundled: writing mirrors is not implemented")
}

// List runs a program whose main function does nothing, and returns the providers that it bundles.
func List(ctx context.Context, program string) ([]Provider, error) {
	return nil, errors.New("bundled: listing is not implemented")
}
