package origin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/gen"
	"github.com/corbel-iac/corbel/cmd/corbel/internal/infer"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/frontend/hcl"
	"github.com/corbel-iac/corbel/internal/modules"
	"github.com/corbel-iac/corbel/internal/modules/fetch"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/link"
	"github.com/corbel-iac/corbel/internal/provider/install"
	"github.com/corbel-iac/corbel/internal/provider/install/constraint"
)

// callName is what messages call the module.
const callName = "main"

// ModuleRequest names a Terraform module, and the package that is to be made for it.
type ModuleRequest struct {
	// Argument is SOURCE[@VERSION].
	Argument, Out string
	// Upgrade lets go of the versions that Out pins.
	Upgrade bool
	// NoSchemas does without the providers, and so without the types of what they return.
	NoSchemas bool
	Install   install.Options
}

// Module fetches and loads a module, and all that it calls.
func Module(ctx context.Context, r ModuleRequest) (gen.Module, error) {
	pins, err := modules.ReadRecords(r.Out, gen.ManifestFile)
	if err != nil {
		return gen.Module{}, err
	}
	source, version, latest := splitVersion(r.Argument)
	fetcher := fetch.New(ctx, fetch.Options{
		Web: r.Install, Pins: pins, PinFile: filepath.Join(r.Out, gen.ManifestFile), Upgrade: r.Upgrade || latest,
	})
	defer fetcher.Close()
	m := gen.Module{Manifest: modules.Records{}}
	dir, err := r.find(&m, source, version, fetcher)
	if err != nil {
		return m, err
	}
	c, err := load(dir, fetcher)
	if err != nil {
		return m, err
	}
	for _, key := range slices.Sorted(maps.Keys(fetcher.Fetched)) {
		m.Manifest[key], m.Trees = fetcher.Fetched[key].Record, append(m.Trees, fetcher.Fetched[key].Tree)
	}
	top := c.Modules[1]
	schemas, err := r.schemas(ctx, c)
	m.Values = slices.DeleteFunc(slices.Clone(c.Values), func(v *program.Value) bool { return v.Module != top })
	m.Types, m.Aliases = infer.New(c, top, schemas), top.Source.Aliases
	return m, err
}

// splitVersion takes an @ for the start of a version only after a registry's address, since others may hold one.
func splitVersion(argument string) (source, version string, latest bool) {
	source, version, _ = strings.Cut(argument, "@")
	if parsed, err := modules.ParseSource(source); err != nil || parsed.Kind != modules.Registry {
		return argument, "", false
	}
	if version == "latest" {
		return source, "", true
	}
	exact, _ := asVersion(version)
	return source, exact, false
}

// find fetches a module that is not local, and says in m where it is from.
func (r ModuleRequest) find(m *gen.Module, source, version string, fetcher *fetch.Fetcher) (hcl.Dir, error) {
	if modules.IsLocal(source) || filepath.IsAbs(source) {
		here, hereErr := os.Getwd()
		out, outErr := filepath.Abs(r.Out)
		target, targetErr := filepath.Abs(source)
		fromRoot, err := filepath.Rel(cmp.Or(modules.GoRoot(out), modules.GoRoot(here), here), target)
		m.Source, m.Dir, m.Name = filepath.ToSlash(fromRoot), filepath.ToSlash(fromRoot), filepath.Base(target)
		return hcl.Dir{Path: filepath.ToSlash(source)}, cmp.Or(hereErr, outErr, targetErr, err)
	}
	dir, err := hcl.Located(fetcher)(hcl.Request{Source: source, Version: version})
	if err != nil {
		return dir, err
	}
	parsed, _ := modules.ParseSource(source)
	m.Source, m.Version, m.Name = parsed.Short(), dir.Version, strings.TrimSuffix(path.Base(parsed.URL.Path), ".git")
	if parsed.Kind == modules.Registry {
		m.Name = path.Base(path.Dir(parsed.URL.Path))
	}
	dir.Root = path.Join(modules.Dir, callName)
	return dir, nil
}

// below gives a fetcher the keys that a bundle has.
type below struct{ fetcher *fetch.Fetcher }

func (b below) Locate(call modules.Call) (modules.Package, error) {
	root := path.Join(modules.Dir, call.Key)
	call.Key = modules.Below(callName, call.Key)
	pkg, err := b.fetcher.Locate(call)
	pkg.Root = root
	return pkg, err
}

// load makes a program of one call of the module, which is given no inputs.
func load(dir hcl.Dir, fetcher *fetch.Fetcher) (*program.Config, error) {
	result := golang.Run(func(root *golang.Scope) {
		hcl.Call{Dir: dir, Resolve: hcl.Located(below{fetcher}), Unbound: true}.Into(root.Module(callName, golang.Options{}).Unplaced())
	}, golang.Inputs{})
	problems := result.Problems
	if !problems.HasErrors() {
		problems, _ = link.Graph(result.Config)
	}
	return result.Config, problems.Err()
}

func (r ModuleRequest) schemas(ctx context.Context, c *program.Config) (infer.Schemas, error) {
	schemas := infer.Schemas{}
	for _, required := range c.Requirements {
		if r.NoSchemas {
			break
		}
		bindings, err := Required(ctx, required, r.Install)
		if err != nil {
			return nil, fmt.Errorf("%w\n  The types of the module's outputs come from the schema of %s. To do without them, pass --no-schemas", diag.FromError(err), required.Source)
		}
		schemas[required.Source] = bindings.Schema
	}
	return schemas, nil
}

// Required installs a provider that HCL asks for, in the version that the lock file in options.Dir has.
func Required(ctx context.Context, required *program.Requirement, options install.Options) (gen.Bindings, error) {
	wanted, err := versionFor(required, options.Dir)
	if err != nil {
		return gen.Bindings{}, err
	}
	return published(ctx, gen.Bindings{Source: required.Source}, wanted, options)
}

// versionFor is the locked version if the module takes that, and else the module's constraints.
func versionFor(required *program.Requirement, dir string) (string, error) {
	var terms []string
	for _, c := range required.Constraints {
		terms = append(terms, c.Text)
	}
	wanted := strings.Join(terms, ", ")
	locked, err := lockedVersion(required.Source, dir)
	allowed, _ := constraint.Parse(wanted) // The installer reports one that is not valid.
	if v, invalid := constraint.ParseVersion(locked); invalid == nil && allowed.Admits(v) {
		return locked, nil
	}
	return wanted, err
}
