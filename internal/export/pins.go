package export

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
)

// isExact reports whether a call's own constraint admits only the version that runs.
func isExact(call *program.Module) bool {
	return strings.Trim(call.Source.Constraint, "=v ") == strings.TrimPrefix(call.Source.Version, "v")
}

// gatherCalls finds the calls of registry modules below a loaded one. place is needed only if that is local.
func (c *copier) gatherCalls(m *program.Module, place func(string) string) {
	for _, call := range m.Children {
		switch {
		case call.Source.Version == "":
		case !m.Source.Fetched:
			dir := place(m.Source.Dir)
			if c.calls[dir] == nil {
				c.calls[dir] = map[string][]*program.Module{}
			}
			c.calls[dir][call.Name] = append(c.calls[dir][call.Name], call)
		case !isExact(call):
			c.result.Notes = append(c.result.Notes, diag.Warnf(call.Pos, "the export cannot pin %s to version %s, since a fetched module calls it", call.Addr, call.Source.Version).
				Mend("OpenTofu may choose another. Give it a copy of this directory's .terraform/modules, or make the caller a local module."))
		}
		c.gatherCalls(call, place)
	}
}

// writePins overrides the constraints in local modules. All the calls of one share its files.
func (c *copier) writePins() {
	for _, dir := range slices.Sorted(maps.Keys(c.calls)) {
		var page syntax.Page
		for _, name := range slices.Sorted(maps.Keys(c.calls[dir])) {
			calls := c.calls[dir][name]
			first := calls[0]
			other := slices.IndexFunc(calls, func(call *program.Module) bool { return call.Source.Version != first.Source.Version })
			switch {
			case !slices.ContainsFunc(calls, func(call *program.Module) bool { return !isExact(call) }):
			case other >= 0:
				c.problems = append(c.problems, diag.Errorf(first.Pos, "the export cannot pin this call, which has version %s as %s and %s as %s",
					first.Source.Version, first.Addr, calls[other].Source.Version, calls[other].Addr).Mend("Give it an exact version, or run: init --upgrade"))
			default:
				page.Block("module", []string{name}, func() { page.Attribute("version", syntax.String(first.Source.Version)) })
			}
		}
		if file := path.Join(dir, program.PinsFile); page.String() != "" {
			c.result.Files[file] = assemble(header(file), []string{page.String()})
			delete(c.result.Origins, file)
		}
	}
}
