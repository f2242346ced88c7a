package convert

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/cmd/corbel/internal/gen"
	"github.com/corbel-iac/corbel/cmd/corbel/internal/gen/origin"
	"github.com/corbel-iac/corbel/cmd/corbel/internal/infer"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/bindings"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// genDir holds the packages that corbel gen could write again.
const genDir = "gen"

// providerPackage is the bindings of a provider.
type providerPackage struct {
	gen.Bindings
	requirement *program.Requirement
	name        string
	types       []bindings.Type
	settings    *goType
	// structs is by the type's pattern for Only.
	structs map[string]*goType
}

// readSchemas installs each provider, in the version that the lock file has.
func (c *conversion) readSchemas(ctx context.Context) error {
	c.schemas, c.providerSchemas = proof.Schemas{}, infer.Schemas{}
	options := c.Install
	options.Dir = c.Origin.Source
	for _, required := range c.original.Requirements {
		found, err := origin.Required(ctx, required, options)
		if err != nil {
			return fmt.Errorf("%w\n  The Go structs come from the schema of %s", err, required.Source)
		}
		pkg := &providerPackage{Bindings: found, requirement: required, structs: map[string]*goType{}}
		wish := strings.ToLower(camel(wordsOf(required.Source.Type)...))
		pkg.name, pkg.types = c.addImport(func(name string) string { return path.Join(c.modulePath, genDir, name) }, wish, wish+"provider"), bindings.Types(required.Source.Type, found.Schema)
		if pkg.settings, err = pkg.declare("Provider", found.Schema.Provider); err != nil {
			return err
		}
		c.providers, c.providerSchemas[required.Source] = append(c.providers, pkg), found.Schema
		c.schemas[proof.ProviderKey(required)] = proof.Describe(found.Schema.Provider, true)
	}
	for _, r := range c.original.Resources {
		pkg := c.packageOf(r.Provider.Requirement)
		t := find(pkg.types, func(t bindings.Type) bool { return pattern(t) == patternOf(r) })
		if t.Catalog == nil || pkg.structs[pattern(t)] != nil {
			continue
		}
		found, err := t.Catalog.Lookup(t.Wire)
		if err == nil {
			c.schemas[proof.KeyOf(r)] = proof.Describe(found.Block, false)
			pkg.structs[pattern(t)], err = pkg.declare(t.Name, found.Block)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func pattern(t bindings.Type) string {
	return map[bindings.Kind]string{bindings.Resource: "resource.", bindings.DataSource: "data.", bindings.Ephemeral: "ephemeral."}[t.Kind] + t.Wire
}

func patternOf(r *program.Resource) string {
	return map[addrs.Mode]string{addrs.Managed: "resource.", addrs.Data: "data.", addrs.Ephemeral: "ephemeral."}[r.Addr.Mode] + r.Addr.Type
}

func (pkg *providerPackage) declare(name string, block *schema.Block) (*goType, error) {
	shape, err := bindings.ShapeOf(block)
	if err != nil {
		return nil, err
	}
	return generated{pkg: pkg.name, layout: bindings.LayOut(name, shape)}.root(shape), nil
}

// function is the Go name of one that the provider defines.
func (pkg *providerPackage) function(wire string) string {
	name := exported(wire)
	if name == "Provider" || slices.ContainsFunc(pkg.types, func(t bindings.Type) bool { return t.Name == name }) {
		return name + "Func"
	}
	return name
}

func (c *conversion) packageOf(r *program.Requirement) *providerPackage {
	return find(c.providers, func(pkg *providerPackage) bool { return pkg.requirement == r })
}

// structOf is nil for a type that the provider lacks.
func (c *conversion) structOf(r *program.Resource) *goType {
	return c.packageOf(r.Provider.Requirement).structs[patternOf(r)]
}

// writeBindings generates, for each provider that the Go names, the types that it names.
func (d *draft) writeBindings(into string) error {
	var source strings.Builder
	for name, content := range d.written {
		if strings.HasSuffix(name, ".go") {
			source.Write(content)
		}
	}
	for _, pkg := range d.providers {
		if !strings.Contains(source.String(), path.Join(d.modulePath, genDir, pkg.name)+`"`) {
			continue
		}
		b := pkg.Bindings
		b.Package, b.Descriptions, b.Only = pkg.name, true, nil
		for _, wanted := range slices.Sorted(maps.Keys(pkg.structs)) {
			if regexp.MustCompile(`\b` + pkg.name + `\.` + pkg.structs[wanted].name + `(\b|_)`).MatchString(source.String()) {
				b.Only = append(b.Only, wanted)
			}
		}
		if b.Only == nil { // That would mean all.
			b.Schema = &provider.Schema{Provider: b.Schema.Provider, Functions: b.Schema.Functions}
		}
		if _, err := b.Write(filepath.Join(into, genDir, pkg.name)); err != nil {
			return err
		}
	}
	return nil
}

// typedCall describes the package through which Go calls a module that stays HCL.
func (c *conversion) typedCall(dir *directory) gen.Module {
	m := gen.Module{
		Source: dir.Source.Dir, Dir: dir.Source.Dir, Package: dir.name, Descriptions: true,
		Types: infer.New(c.original.Config, dir.Module, c.providerSchemas), Aliases: dir.Source.Aliases,
	}
	m.Values = slices.DeleteFunc(slices.Clone(c.original.Values), func(v *program.Value) bool { return v.Module != dir.Module })
	return m
}

func (c *conversion) typedSignature(dir *directory) (signature, error) {
	inputs, outputs, err := c.typedCall(dir).Shapes()
	if err != nil {
		return signature{}, err
	}
	return signature{
		generated{dir.name, bindings.LayOut("Inputs", inputs), true}.root(inputs),
		generated{dir.name, bindings.LayOut("Outputs", outputs), true}.root(outputs),
	}, nil
}

// writeTypedCall generates the package. It embeds what is fetched, in the version that was loaded.
func (c *conversion) writeTypedCall(ctx context.Context, dir *directory, into string) error {
	m, out := c.typedCall(dir), filepath.Join(into, genDir, dir.name)
	if fetches(dir.Module) {
		if c.fetched[dir] == nil {
			argument := filepath.Join(into, dir.Source.Dir)
			if dir.Source.Fetched {
				argument = strings.TrimSuffix(dir.Source.Written+"@"+dir.Source.Version, "@")
			}
			fetched, err := origin.Module(ctx, origin.ModuleRequest{Argument: argument, Out: out, NoSchemas: true, Install: c.Install})
			if err != nil {
				return err
			}
			c.fetched[dir] = &fetched
		}
		fetched := c.fetched[dir]
		m.Source, m.Version, m.Dir, m.Manifest, m.Trees = fetched.Source, fetched.Version, fetched.Dir, fetched.Manifest, fetched.Trees
	}
	_, err := m.Write(out)
	return err
}

func fetches(m *program.Module) bool {
	return m.Source.Fetched || slices.ContainsFunc(m.Children, fetches)
}
