package convert

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/modules"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/zclconf/go-cty/cty"
)

// draft is one attempt at the program.
type draft struct {
	*conversion
	// written holds the Go and the HCL by their paths, and owners what each line of the Go came from.
	written map[string][]byte
	owners  map[string][]culprit
	// imports holds the path of each package by its name. A module's depends on whether it stays HCL.
	imports    map[string]string
	signatures map[*directory]signature
	// moved holds the secrets that the Go reads.
	moved map[string]cty.Value
	notes []Note
	// wasNamed holds the locals that have their names in this attempt.
	wasNamed map[*unit]bool
	// changed tells that the attempt must be made again.
	changed bool
}

func directoryKey(m *program.Module) string {
	if m.Source.Fetched {
		return m.Source.Written + "@" + m.Source.Version
	}
	return m.Source.Dir
}

func (c *conversion) directoryOf(m *program.Module) *directory {
	if m.Parent == nil {
		return c.directories[0]
	}
	return c.byKey[directoryKey(m)]
}

// findDirectories groups the modules by their source, and names their packages.
func (c *conversion) findDirectories() {
	root := &directory{Module: c.original.Modules[0], calls: c.original.Modules[:1], name: "main", place: "."}
	root.read(c.original.Config)
	c.directories, c.byKey = []*directory{root}, map[string]*directory{}
	for _, m := range c.original.Modules[1:] {
		if m.Parent.Source != nil && m.Parent.Source.Fetched {
			continue
		}
		if known := c.directoryOf(m); known != nil {
			known.calls = append(known.calls, m)
			continue
		}
		dir := &directory{Module: m, calls: []*program.Module{m}}
		c.directories, c.byKey[directoryKey(m)] = append(c.directories, dir), dir
		if m.Source.Fetched {
			dir.kept, dir.name = remote, c.packageNames.claim(packageWishes(remoteName(m.Source.Written))...)
			continue
		}
		dir.name = c.packageNames.claim(packageWishes(m.Source.Dir)...)
		if dir.place = m.Source.Dir; !importable(dir.place) {
			dir.place = path.Join("modules", "converted", dir.name)
		}
		if dir.read(c.original.Config); slices.ContainsFunc(dir.units, func(u *unit) bool { return u.kind == "provider" }) {
			dir.kept = "it has a provider block, and Go declares providers only at the root"
		}
	}
}

// remote is why a module that is fetched stays HCL.
const remote = "it is not local"

// remoteName is the part of a source that names the module. A registry's address ends with the provider.
func remoteName(source string) string {
	source, _, _ = strings.Cut(source, "?")
	if _, rest, hasScheme := strings.Cut(source, "://"); hasScheme {
		return rest
	}
	address, within, _ := strings.Cut(source, "//")
	if parsed, err := modules.ParseSource(source); err == nil && parsed.Kind == modules.Registry {
		address = path.Dir(address)
	}
	return path.Join(address, within)
}

// importable reports whether a directory can hold a package that all the others may import.
func importable(dir string) bool {
	return filepath.IsLocal(dir) && module.CheckImportPath("example.com/"+dir) == nil && topOfPath(dir) != genDir &&
		!slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
			return name == "vendor" || name == "internal" || name == "testdata" || name[0] == '.'
		})
}

func topOfPath(dir string) string {
	top, _, _ := strings.Cut(dir, "/")
	return top
}

// addImport names a package.
func (c *conversion) addImport(importPath func(name string) string, wishes ...string) string {
	name := c.packageNames.claim(wishes...)
	c.fixedImports[name] = importPath(name)
	return name
}

// spread keeps in HCL all that HCL calls, since a module block cannot call Go.
func (c *conversion) spread() {
	for changed := true; changed; {
		changed = false
		keep := func(dir *directory, reason string) {
			if dir != nil && dir.kept == "" {
				dir.kept, changed = reason, true
			}
		}
		for _, dir := range c.directories {
			for _, u := range dir.units {
				switch {
				case u.call != nil && u.kept != "" && dir.kept == "" && dir.place != dir.source().Dir:
					keep(dir, u.address+" stays HCL, and finds its source from there")
				case u.call != nil && (u.kept != "" || dir.kept != ""):
					keep(c.directoryOf(u.call), fmt.Sprintf("%s calls it from HCL", u.call.Addr))
				case dir.isRoot() || u.kept == "":
				case u.kind == "variable":
					keep(dir, u.address+": "+u.kept)
				case slices.ContainsFunc(slices.Collect(maps.Values(u.providers())), func(name string) bool { return strings.Contains(name, ".") }):
					keep(dir, u.address+" stays HCL, and needs a provider that the call passes")
				}
			}
		}
	}
}

// called lists the directories that Go calls, each after those that it calls. The root is last.
func (c *conversion) called() (order []*directory) {
	var visit func(dir *directory)
	visit = func(dir *directory) {
		if slices.Contains(order, dir) {
			return
		}
		for _, u := range dir.units {
			if u.call != nil && u.kept == "" && dir.kept == "" {
				visit(c.directoryOf(u.call))
			}
		}
		order = append(order, dir)
	}
	visit(c.directories[0])
	return order
}

// draft prints the program until no unit changes its form.
func (c *conversion) draft() (*draft, error) {
	for {
		c.spread()
		d := &draft{
			conversion: c, written: map[string][]byte{}, owners: map[string][]culprit{}, imports: maps.Clone(c.fixedImports),
			signatures: map[*directory]signature{}, moved: map[string]cty.Value{},
		}
		for _, dir := range c.directories[1:] {
			if d.imports[dir.name] = path.Join(c.modulePath, dir.place); dir.kept != "" {
				d.imports[dir.name] = path.Join(c.modulePath, genDir, dir.name)
			}
		}
		changed := false
		for _, dir := range c.called() {
			var err error
			if d.changed = false; dir.kept == "" {
				d.signatures[dir] = d.printer(dir).print()
			} else if d.signatures[dir], err = c.typedSignature(dir); err != nil {
				return nil, err
			}
			changed = changed || d.changed
		}
		if !changed {
			d.written["main_test.go"] = d.test()
			return d, nil
		}
	}
}

const testSource = `package main

import (
	"testing"

	"github.com/corbel-iac/corbel/synth/synthtest"
)

// The state knows these addresses. One that is no longer declared is destroyed, unless infra.Moved or infra.Forget names it.
func TestAddressesStay(t *testing.T) {
	g := synthtest.Synth(t, Stack)
	for _, address := range []string{%s} {
		g.AssertExists(address)
	}
}
`

const emptyTestSource = `package main

import (
	"testing"

	"github.com/corbel-iac/corbel/synth/synthtest"
)

func TestProgramHasNoMistakes(t *testing.T) { synthtest.Synth(t, Stack) }
`

func (d *draft) test() []byte {
	var addresses string
	for _, r := range d.original.Resources {
		if r.Addr.Mode == addrs.Managed {
			addresses += fmt.Sprintf("\t\t%q,\n", r.Addr)
		}
	}
	if addresses == "" {
		return []byte(emptyTestSource)
	}
	return fmt.Appendf(nil, testSource, "\n"+addresses+"\t")
}
