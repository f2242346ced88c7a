package program

import (
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/corbel-iac/corbel/internal/diag"
)

// Blame adds to an error in loaded HCL the lines that load it, since the mistake may well be there.
func (c *Config) Blame(problem diag.Diagnostic) diag.Diagnostic {
	if !problem.Pos.IsHCL() {
		return problem
	}
	return c.moduleAt(problem.Address).Blame(problem)
}

// Blame is that of Config, for a problem whose module is known. That may be nil.
func (m *Module) Blame(problem diag.Diagnostic) diag.Diagnostic {
	if m == nil || problem.Severity != diag.Error || !problem.Pos.IsHCL() {
		return problem
	}
	written, note := problem.Pos, ""
	// Only the outermost call is surely in the user's own files.
	for ; m.Source != nil; m = m.Parent {
		if written = m.Pos; written.Line != 0 && written.String() != problem.Pos.String() {
			note = "The module is called at " + written.String() + "."
		}
	}
	for _, source := range m.Included {
		if written.IsHCL() && source.Pos.Line != 0 && filepath.Dir(written.File) == source.Place {
			note += " The HCL is included at " + source.Pos.String() + "."
		}
	}
	if note = strings.TrimSpace(note); !strings.HasSuffix(problem.Detail, note) {
		problem.Detail = strings.TrimSpace(problem.Detail + "\n" + note)
	}
	return problem
}

// moduleAt finds the module of anything that has an address, or else the root.
func (c *Config) moduleAt(address string) *Module {
	steps, _ := hclsyntax.ParseTraversalAbs([]byte(address), "", hcl.InitialPos) // What it can read is enough.
	var names []string
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		}
	}
	m := c.Modules[0]
	for ; len(names) > 1 && names[0] == "module" && c.ByCall[m.Addr.Child(names[1])] != nil; names = names[2:] {
		m = c.ByCall[m.Addr.Child(names[1])]
	}
	return m
}
