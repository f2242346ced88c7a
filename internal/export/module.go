package export

import (
	"path"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
)

// module is one directory of the export.
type module struct {
	*program.Module
	parent   *module
	children []*module
	depth    int
	dir      string
	// source is what the module's block names. A loaded module has no dir. arguments are the inputs that Go gives.
	source    string
	arguments []*program.Value

	// runs holds the resources declared before each child, and then those after the last.
	runs []string
	// instances and dependsOn are spelled for the parent, which holds the module block.
	instances syntax.Expr
	dependsOn []syntax.Expr

	locals         locals
	results, moves syntax.Page
	// inputs declares the variables that a Go module has of its own, and given holds their arguments.
	inputs syntax.Page
	given  []local

	variables, outputs ports
	// ephemerals holds the variables, locals, modules and module outputs, as spelled here, that have an ephemeral part.
	ephemerals  map[string]bool
	directories names
	providers   providerTable
	// definers lists the providers whose functions it calls.
	definers []addrs.Source
}

func (w *writer) layOutModules(kept names) {
	var add func(c *program.Module, parent *module) *module
	add = func(c *program.Module, parent *module) *module {
		m := &module{Module: c, parent: parent}
		if w.modules[c.Addr] = m; parent == nil {
			m.directories = kept
		} else if m.depth = parent.depth + 1; c.Source != nil {
			return m
		} else {
			m.source = "./" + path.Join(modulesDir, parent.directories.claim(directoryName(c.Name)))
			m.dir = path.Join(parent.dir, m.source)
		}
		for _, child := range c.Children {
			if added := add(child, m); !child.Pos.IsHCL() {
				m.children = append(m.children, added)
			}
		}
		return m
	}
	w.root = add(w.config.Modules[0], nil)
	w.root.gatherProviders(w.config.Providers)
	w.root.nameProviders()
}

// childToward returns the child of m that is or holds other, or nil if other is not below m.
func (m *module) childToward(other *module) *module {
	for other.depth > m.depth {
		if other.parent == m {
			return other
		}
		other = other.parent
	}
	return nil
}

// writeResources writes the resources of m and of all below it, in the order of their declaration.
func (w *writer) writeResources(m *module) {
	written := 0
	writeUpTo := func(end int) {
		var page syntax.Page
		for ; written < end; written++ {
			if r := m.Resources[written]; !r.Scoped && !r.Pos.IsHCL() {
				w.resourceBlock(&page, m, r)
			}
		}
		if len(m.runs) == len(m.children) {
			w.checkBlocks(&page, m)
		}
		m.runs = append(m.runs, page.String())
	}
	for _, child := range m.children {
		writeUpTo(child.Position)
		if over, attribute := child.Over(); over != nil {
			child.instances = w.scope(m, string(child.Addr)).spellAt(attribute, over)
		}
		child.dependsOn = w.dependencies(m, child.DependsOn)
		if child.Source != nil {
			w.writeArguments(child)
		} else {
			w.writeInputs(child)
			w.writeResources(child)
		}
	}
	writeUpTo(len(m.Resources))
}

func (m *module) mainSections() []string {
	sections := []string{m.locals.block()}
	for i, child := range m.children {
		sections = append(sections, m.runs[i], child.moduleBlock())
	}
	return append(sections, m.runs[len(m.children)])
}

func (m *module) moduleBlock() string {
	var page syntax.Page
	page.Block("module", []string{m.Name}, func() {
		m.writeSource(&page)
		if over, attribute := m.Over(); over != nil {
			page.Attribute(attribute, m.instances)
		}
		if passed := m.passedProviders(); len(passed) > 0 {
			page.Attribute("providers", syntax.Object(passed...))
		}
		page.Gap()
		for _, argument := range m.given {
			page.Attribute(argument.name, argument.value)
		}
		for _, variable := range m.variables.inOrder {
			page.Attribute(variable.name, variable.value)
		}
		writeDependsOn(&page, m.dependsOn)
	})
	return page.String()
}

func (m *module) writeSource(page *syntax.Page) {
	page.Attribute("source", syntax.String(m.source))
	if m.Source != nil && m.Source.Version != "" {
		page.Attribute("version", syntax.String(m.Source.Version))
	}
}

func writeDependsOn(page *syntax.Page, targets []syntax.Expr) {
	if len(targets) > 0 {
		page.Gap()
		page.Attribute("depends_on", syntax.List(targets...))
	}
}
