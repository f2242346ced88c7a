package hcl

import (
	"bytes"
	"path"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// context gives the values that depend on where and for what a module is loaded.
func (m *module) context(root, name string) (string, bool) {
	switch root + "." + name {
	case "path.module":
		return m.dir.spelled(), true
	case "path.root":
		return m.root, true
	case "path.cwd":
		return filepath.ToSlash(m.workingDir), true
	case "terraform.workspace", "tofu.workspace":
		return m.host.Workspace(), true
	default:
		return "", false
	}
}

func (s scope) contextual(steps hcl.Traversal) expr.Expr {
	name, pos := spell(steps), posOf(steps.SourceRange())
	value, ok := s.context(steps.RootName(), nameAt(steps, 1))
	switch {
	case nameAt(steps, 1) == "applying":
		return s.fail(pos, noEphemerals, "%s is not supported", name)
	case !ok:
		return s.fail(pos, "There are path.module, path.root, path.cwd and terraform.workspace.", "there is no %s", name)
	case name == "path.cwd":
		// As a constant it would tie a saved plan to the directory that made it.
		return &expr.Call{Name: "abspath", Args: []expr.Expr{text(".")}, Pos: pos}
	}
	context := &expr.Context{Name: name, Value: value}
	if steps.RootName() == "path" {
		s.notePath(context, steps.SourceRange())
	}
	return context
}

// notePath keeps the place of a path, for the export to spell out where its copy lies elsewhere.
func (m *module) notePath(context *expr.Context, at hcl.Range) {
	for _, written := range m.source.Texts {
		if written.Name != filepath.Base(at.Filename) {
			continue
		}
		shift := 0
		if strings.HasSuffix(written.Name, ".json") {
			// Positions inside a string are short by the escapes before them.
			shift = bytes.Index(written.Content[at.Start.Byte:], []byte(context.Name))
		}
		if shift >= 0 {
			written.Paths = append(written.Paths, program.PathUse{Start: at.Start.Byte + shift, End: at.End.Byte + shift, Context: context})
		}
	}
}

// noteRead keeps the start of a template that may name a file, for the export to take the file along.
func (m *module) noteRead(parts []expr.Expr) {
	if whole, ok := textOf(parts[0]); ok && len(parts) == 1 {
		m.source.Reads = append(m.source.Reads, path.Clean(whole))
	}
	dir, ok := parts[0].(*expr.Context)
	if !ok || len(parts) == 1 || !strings.HasPrefix(dir.Name, "path.") {
		return
	}
	rest, _ := textOf(parts[1])
	if len(parts) > 2 {
		rest, _ = path.Split(rest)
	}
	m.source.Reads = append(m.source.Reads, path.Join(dir.Value, rest))
}
