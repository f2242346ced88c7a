// Package install selects, fetches and verifies provider packages, and keeps
// the dependency lock file.
package install

import (
	"context"
	"errors"
	"net/http"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/config"
	"github.com/corbel-iac/corbel/internal/diag"
)

// LockFileName is the dependency lock file in a working directory.
const LockFileName = ".terraform.lock.hcl"

// Options says where providers come from. The zero value follows the environment.
type Options struct {
	// Dir holds the lock file. Empty means the current directory.
	Dir string
	// PluginDir is a filesystem mirror that becomes the only source. It defaults
	// to CORBEL_PLUGIN_DIR, and is relative to Dir.
	PluginDir string
	// Upgrade selects the newest allowed versions instead of the locked ones.
	Upgrade bool
	// Prune drops the lock entries of providers that are neither required nor in Keep.
	// Set it when the requirements cover both the program and its state.
	Prune bool
	// Keep lists providers that need no installing, such as bundled ones.
	Keep []addrs.Source
	// Progress may be nil. Calls never overlap.
	Progress func(Event)

	// Environ replaces the process's environment if it is not nil.
	Environ []string
	// Transport replaces the default HTTP transport if it is not nil.
	Transport http.RoundTripper
}

// Provider is a verified package, ready to start.
type Provider struct {
	// Source always has its host.
	Source  addrs.Source
	Version string
	// Executable is an absolute path.
	Executable string
	// Hash is the package's "h1:" hash, which identifies its contents.
	Hash string
}

// Providers returns one Provider for each requirement, in their order, installing
// what is missing. It updates the lock file only if all of them succeed.
// Leave out built-in and bundled providers. The error is a diag.List.
func Providers(ctx context.Context, requirements []*config.Requirement, options Options) ([]Provider, error) {
	return nil, diag.FromError(errors.ErrUnsupported)
}

// Newest returns the newest version of a provider that meets the constraint,
// which may be empty. It neither reads nor writes a lock file.
func Newest(ctx context.Context, source addrs.Source, constraint string, options Options) (Provider, error) {
	return Provider{}, errors.ErrUnsupported
}

// Hosts gives each requirement's source with the host that Providers would pick,
// in their order. It reads only local files, and installs and writes nothing.
func Hosts(requirements []*config.Requirement, options Options) ([]addrs.Source, error) {
	return nil, errors.ErrUnsupported
}
