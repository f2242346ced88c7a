// Package pool installs the providers of a run and keeps their processes: at
// most one for each configuration, started when it is first needed.
package pool

import (
	"context"
	"slices"
	"time"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/builtin"
	"github.com/corbel-iac/corbel/internal/provider/bundled"
	"github.com/corbel-iac/corbel/internal/provider/install"
	"github.com/corbel-iac/corbel/internal/provider/plugin"
	"github.com/corbel-iac/corbel/runtime/internal/engine/fake"
)

// Options say where providers come from and where they run.
type Options struct {
	Dir, PluginDir string
	// Upgrade and Prune are as in install.Options.
	Upgrade, Prune bool
	// InProcess makes the providers that need no process of their own.
	InProcess map[addrs.Source]func() provider.Provider
	// Strike is as in plugin.Options.
	Strike func(line string) string
	Notice func(line string)
	// Cloud, unless it is nil, cuts every provider off and answers for it. The lock file is then only read.
	Cloud *fake.Cloud
}

// Package is a provider that is ready to start.
type Package struct {
	// Source has its host.
	Source  addrs.Source
	Version string
	// Hash is empty for a provider that is part of the program.
	Hash string

	path      string
	inProcess func() provider.Provider
}

func (p *Package) executable() plugin.Executable {
	return plugin.Executable{Source: p.Source, Path: p.path, Hash: p.Hash}
}

// Install returns a package for each requirement, in their order.
func Install(ctx context.Context, requirements []*program.Requirement, options Options) ([]*Package, error) {
	installing := install.Options{
		Dir: options.Dir, PluginDir: options.PluginDir, Upgrade: options.Upgrade, Prune: options.Prune,
		ReadOnly: options.Cloud != nil, Progress: throttled(options.Notice),
	}
	packages := make([]*Package, len(requirements))
	var external []*program.Requirement
	for i, requirement := range requirements {
		if packages[i] = compiledIn(requirement.Source, options); packages[i] == nil {
			external = append(external, requirement)
		} else {
			installing.Keep = append(installing.Keep, packages[i].Source)
		}
	}
	if len(external) == 0 && !options.Prune {
		return packages, nil
	}
	installed, err := install.Providers(ctx, external, installing)
	if err != nil {
		return nil, err
	}
	for _, p := range installed {
		packages[slices.Index(packages, nil)] = &Package{Source: p.Source, Version: p.Version, Hash: p.Hash, path: p.Executable}
	}
	return packages, nil
}

func compiledIn(source addrs.Source, options Options) *Package {
	if source == addrs.BuiltIn {
		return &Package{Source: source, inProcess: func() provider.Provider { return builtin.Provider{} }}
	}
	for known, start := range options.InProcess {
		if known.Matches(source) {
			return &Package{Source: known, inProcess: start}
		}
	}
	if p, ok := bundled.Lookup(source); ok {
		return &Package{Source: p.Source, Version: p.Version}
	}
	return nil
}

// throttled passes on the progress of downloads once a second.
func throttled(notice func(string)) func(install.Event) {
	var last time.Time
	return func(event install.Event) {
		if notice != nil && (event.Kind != install.Received || time.Since(last) >= time.Second) {
			last = time.Now()
			notice(event.String())
		}
	}
}
