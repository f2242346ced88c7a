package hcl

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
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
	case name == "terraform.applying" || name == "tofu.applying":
		s.config.ReadsPhase = true
		return &expr.Applying{Pos: pos}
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
// A called module that uses its own path may read any of its files.
func (m *module) notePath(context *expr.Context, at hcl.Range) {
	if !m.included && context.Name == "path.module" && !slices.Contains(m.source.Reads, context.Value) {
		m.source.Reads = append(m.source.Reads, context.Value)
	}
	for _, written := range m.source.Texts {
		if written.Name != filepath.Base(at.Filename) {
			continue
		}
		shift := 0
		if strings.HasSuffix(written.Name, ".json") {
			// Positions inside a string are short by the escapes before them.
			shift = bytes.Index(written.Content[at.Start.Byte:], []byte(context.Name))
		}
		if span := (program.Span{Start: at.Start.Byte + shift, End: at.End.Byte + shift}); shift >= 0 {
			written.Paths = append(written.Paths, program.PathUse{Span: span, Pos: posOf(at), Context: context})
		}
	}
}

// spelledPath is as much of a path as an expression spells out, from the working directory.
func spelledPath(e expr.Expr) (spelled string, whole bool) {
	parts := []expr.Expr{e}
	if template, ok := e.(*expr.Template); ok {
		parts = template.Parts
	}
	for _, part := range parts {
		piece, ok := textOf(part)
		if dir, isContext := part.(*expr.Context); isContext {
			piece, ok = dir.Value, true
		}
		if !ok {
			dir, _ := path.Split(spelled)
			return path.Clean(dir), false
		}
		spelled += piece
	}
	return path.Clean(spelled), true
}

// noteRead keeps what the export must take along for a function that reads files.
func (m *module) noteRead(argument expr.Expr) {
	spelled, _ := spelledPath(argument)
	m.source.Reads = append(m.source.Reads, spelled)
}

// noteDirectory does so for a directory that included files hand to a module or a provider.
// A file may as well be one that the stack writes, such as a key, so that stays behind.
func (m *module) noteDirectory(template *expr.Template) {
	if _, fromPath := template.Parts[0].(*expr.Context); fromPath && m.included {
		spelled, whole := spelledPath(template)
		if info, err := os.Stat(Dir{Path: spelled}.place(m.workingDir)); whole && err == nil && info.IsDir() {
			m.source.Reads = append(m.source.Reads, spelled)
		}
	}
}
