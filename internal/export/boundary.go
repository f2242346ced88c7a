package export

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// A crossing is something that one module has and another needs. Each travels
// through variables and outputs of its own, so that it brings no dependency
// along but the one on its source.
type crossing struct {
	owner *module
	// source spells it in its owner: a resource, a module or a variable, and the steps taken from there.
	source, steps string
	// name is what to call it next to its source.
	name string
	// ordersOnly stands for a DependsOn, which needs no value.
	ordersOnly bool
	// instanceOf is set if source is the each or the count in that module's block.
	instanceOf *module
	// spelled, if it is set, takes the place of source and steps, as a list of at most one.
	spelled *syntax.Expr
}

// A port is an inferred variable or output.
type port struct {
	crossing crossing
	name     string
	// value spells it on the side that it comes from.
	value     syntax.Expr
	sensitive bool
}

// ports holds a module's inferred variables, or its outputs.
type ports struct {
	inOrder    []*port
	byCrossing map[crossing]*port
	names      names
}

// moduleKeywords cannot name a module's variable.
var moduleKeywords = []string{"source", "version", "providers", "provider", "count", "for_each", "depends_on", "lifecycle", "locals", "_"}

func (p *ports) add(c crossing, wish string, value syntax.Expr, sensitive bool) *port {
	if p.byCrossing == nil {
		p.byCrossing = map[crossing]*port{}
	}
	if slices.Contains(moduleKeywords, wish) {
		wish += "_value"
	}
	added := &port{c, p.names.claim(wish), value, sensitive}
	p.inOrder, p.byCrossing[c] = append(p.inOrder, added), added
	return added
}

// reach spells c as seen from m, and adds the ports on the way. It also returns a name for it there.
func (m *module) reach(c crossing, sensitive bool) (value syntax.Expr, name string) {
	if c.owner == m && c.spelled != nil {
		return *c.spelled, c.name
	}
	if c.owner == m {
		return syntax.Raw(c.source + c.steps), c.name
	}
	if child := m.childToward(c.owner); child != nil {
		output := child.outputs.byCrossing[c]
		if output == nil {
			value, name = child.reach(c, sensitive)
			output = child.outputs.add(c, name, value, sensitive)
		}
		return syntax.Raw("module." + child.Name + "." + output.name), leadingName(child.Name, output.name)
	}
	variable := m.variables.byCrossing[c]
	if variable == nil {
		value, name = m.parent.reach(c, sensitive)
		variable = m.variables.add(c, name, value, sensitive)
	}
	return syntax.Raw("var." + variable.name), variable.name
}

func (c crossing) description() syntax.Expr {
	address := string(c.owner.Addr.Unkeyed().Join(addrs.Module(c.source))) + c.steps
	switch {
	case c.ordersOnly:
		return syntax.String("Waits for " + address + ". Only depends_on uses it.")
	case c.instanceOf != nil:
		return syntax.String("The " + c.source + " of " + string(c.instanceOf.Addr) + ".")
	case c.spelled != nil:
		return syntax.String("A list of " + address + ", which is empty if there is no such instance.")
	default:
		return syntax.String("The value of " + address + ".")
	}
}

// variableBlocks declares no types, since any conversion could change a value:
// a set with unknown members would turn wholly unknown.
func (m *module) variableBlocks() string {
	var page syntax.Page
	for _, variable := range m.variables.inOrder {
		page.Block("variable", []string{variable.name}, func() {
			page.Attribute("description", variable.crossing.description())
			page.Attribute("type", syntax.Raw("any"))
			writeFlag(&page, "sensitive", variable.sensitive)
			writeFlag(&page, "ephemeral", variable.crossing.ephemeral())
		})
	}
	return page.String()
}

func (m *module) outputBlocks() string {
	var page syntax.Page
	for _, output := range m.outputs.inOrder {
		page.Block("output", []string{output.name}, func() {
			page.Attribute("description", output.crossing.description())
			if output.crossing.ordersOnly {
				page.Attribute("value", syntax.Raw("true"))
				writeDependsOn(&page, []syntax.Expr{output.value})
				return
			}
			page.Attribute("value", output.value)
			writeFlag(&page, "sensitive", output.sensitive)
			writeFlag(&page, "ephemeral", output.crossing.ephemeral())
		})
	}
	return page.String()
}

// dependencies spells the targets of DependsOn as seen from m, each once.
func (w *writer) dependencies(m *module, dependencies []program.Dependency) []syntax.Expr {
	var targets []syntax.Expr
	seen := map[addrs.Target]bool{}
	for _, dependency := range dependencies {
		target := dependency.Target
		if seen[target] {
			continue
		}
		seen[target] = true
		c := crossing{owner: w.modules[target.Resource.Module.Call()], ordersOnly: true}
		if target.IsModule() {
			c.owner, c.source, c.name = c.owner.parent, "module."+c.owner.Name, leadingName(c.owner.Name, "ready")
		} else {
			c.source, c.name = target.Resource.Local(), resourceName(target.Resource.Declaration(), "ready")
		}
		value, _ := m.reach(c, false)
		targets = append(targets, value)
	}
	return targets
}

// foreign spells e if it is a resource of another module, or an attribute of
// one. A step that could fail stays behind, because a module's arguments are
// evaluated even where a condition or try would have passed over them.
func (s *scope) foreign(e expr.Expr) (syntax.Expr, bool) {
	inner, steps, sensitive := e, "", false
	switch e := e.(type) {
	case *expr.Attr:
		inner, steps, sensitive = e.X, "."+e.Name, e.Traits.Sensitive
	case *expr.Splat:
		if len(e.Names) == 1 {
			inner, steps = e.X, "[*]."+e.Names[0]
		}
	}
	ref, ok := inner.(*expr.Ref)
	if !ok || ref.Resource.Module == s.module.Addr {
		return syntax.Expr{}, false
	}
	r := s.config.ByAddr[ref.Resource]
	_, isSplat := e.(*expr.Splat)
	if steps != "" && (r.ForEach != nil || isSplat != (r.Count != nil)) {
		return syntax.Expr{}, false
	}
	c := crossing{owner: s.modules[r.Addr.Module], source: r.Addr.Local(), steps: steps, name: resourceName(r.Addr, steps)}
	if r.ForEach != nil || r.Count != nil {
		c.name = plural(c.name)
	}
	value, _ := s.module.reach(c, sensitive)
	if r.Addr.Mode == addrs.Managed {
		s.foreignResources = append(s.foreignResources, program.Dependency{Target: addrs.Target{Resource: r.Addr.Unkeyed()}})
	}
	return value, true
}

// fromRoot spells a variable or a local value of the root as seen from the scope's module.
func (s *scope) fromRoot(kind, name string, sensitive bool) syntax.Expr {
	value, _ := s.module.reach(crossing{owner: s.root, source: kind + "." + name, name: name}, sensitive)
	return value
}
