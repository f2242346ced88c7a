// Package install selects, fetches and verifies provider packages, and keeps
// the dependency lock file.
package install

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/install/lockfile"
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
	// ReadOnly leaves the lock file as it is.
	ReadOnly bool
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
// what is missing. It changes the cache and the lock file only if all of them succeed.
// Requirements whose sources match share a Provider. Leave out built-in and bundled
// providers. The error is a diag.List.
func Providers(ctx context.Context, requirements []*program.Requirement, options Options) ([]Provider, error) {
	providers, err := installLocked(ctx, requirements, options)
	return providers, diag.FromError(err).Err()
}

func installLocked(ctx context.Context, requirements []*program.Requirement, options Options) ([]Provider, error) {
	path := options.path(LockFileName)
	locks, err := lockfile.Read(path)
	if err != nil {
		return nil, err
	}
	jobs, err := newJobs(requirements, locks)
	if err != nil {
		return nil, err
	}
	if err := run(ctx, jobs, options); err != nil {
		return nil, err
	}
	if !options.ReadOnly {
		if err := updateLocks(path, locks, jobs, options); err != nil {
			return nil, err
		}
	}
	providers := make([]Provider, len(requirements))
	for i, requirement := range requirements {
		providers[i] = jobs[indexOfJob(jobs, requirement.Source)].provider()
	}
	return providers, nil
}

// Newest returns the newest version of a provider that meets the constraint,
// which may be empty. It neither reads nor writes a lock file.
func Newest(ctx context.Context, source addrs.Source, constraint string, options Options) (Provider, error) {
	j := &job{wanted: source}
	if constraint != "" {
		j.constraints = []program.Constraint{{Text: constraint, Origin: "the command line"}}
	}
	if err := run(ctx, []*job{j}, options); err != nil {
		return Provider{}, err
	}
	return j.provider(), nil
}

// Hosts gives each requirement's source with the host that Providers would pick,
// in their order. It reads only local files, and installs and writes nothing.
func Hosts(requirements []*program.Requirement, options Options) ([]addrs.Source, error) {
	locks, err := lockfile.Read(options.path(LockFileName))
	if err != nil {
		return nil, err
	}
	in, err := newInstaller(options)
	if err != nil {
		return nil, err
	}
	jobs, err := newJobs(requirements, locks)
	if err != nil {
		return nil, err
	}
	sources := make([]addrs.Source, len(requirements))
	for i, requirement := range requirements {
		sources[i] = in.likelySource(jobs[indexOfJob(jobs, requirement.Source)])
	}
	return sources, nil
}

// CacheDir is the directory that all of a user's programs share: CORBEL_CACHE_DIR,
// or corbel in the user's cache directory. It may not exist yet.
func CacheDir(options Options) (string, error) {
	if dir := options.environment()["CORBEL_CACHE_DIR"]; dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no place for the provider cache: %w; set CORBEL_CACHE_DIR", err)
	}
	return filepath.Join(dir, "corbel"), nil
}

func (o Options) environment() map[string]string {
	environ := o.Environ
	if environ == nil {
		environ = os.Environ()
	}
	env := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}

// path resolves a name against Dir.
func (o Options) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	name = filepath.Join(o.Dir, name)
	if absolute, err := filepath.Abs(name); err == nil {
		return absolute
	}
	return name
}

func (o Options) keeps(source addrs.Source) bool {
	return !o.Prune || slices.ContainsFunc(o.Keep, source.Matches)
}
