package convert

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// eachNode visits the syntax of a piece of text. It finds none in JSON.
func eachNode(text string, visit func(hclsyntax.Node)) {
	if parsed, problems := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos); !problems.HasErrors() {
		_ = hclsyntax.VisitAll(parsed.Body.(*hclsyntax.Body), func(n hclsyntax.Node) hcl.Diagnostics { // There are none.
			visit(n)
			return nil
		})
	}
}

// quotedText returns that of a string without interpolations, or else "".
func quotedText(n hclsyntax.Node) string {
	if template, ok := n.(*hclsyntax.TemplateExpr); ok && len(template.Variables()) == 0 {
		if value, problems := template.Value(nil); !problems.HasErrors() {
			return value.AsString()
		}
	}
	return ""
}

// extractKeys finds the secrets of the encryption block, which has no trees.
func (x *extraction) extractKeys(u *unit) {
	for _, piece := range u.pieces {
		eachNode(string(piece.span.SliceBytes(piece.file.text))+"\n", func(n hclsyntax.Node) {
			if setting, ok := n.(*hclsyntax.Attribute); ok && proof.SoundsSecret(setting.Name) && quotedText(setting.Expr) != "" {
				x.keys = append(x.keys, x.declare(secret{cty.StringVal(quotedText(setting.Expr)), true}, "encryption", setting.Name))
			}
		})
	}
}

// secretsOf lists the variables of those that a unit spells out.
func (c *conversion) secretsOf(u *unit) (names []string) {
	if u.kind == "encryption" {
		return c.keys
	}
	for _, e := range u.expressions(c.original.Config) {
		proof.Contains(e, func(e expr.Expr) bool {
			if c.secretIn(e) != nil {
				names = append(names, e.(*expr.Var).Name)
			}
			return false
		})
	}
	return names
}

// withoutSecrets has a piece that stays HCL read variables in their place, and declares those. Only the root module's can.
func (p *printer) withoutSecrets(u *unit, text string) string {
	if !p.isRoot() || u.kind == "variable" {
		return text
	}
	for _, name := range p.secretsOf(u) {
		var places []hcl.Range
		s, read := p.extracted[name], "var."+name
		eachNode(text, func(n hclsyntax.Node) {
			if quotedText(n) == s.value.AsString() && !slices.ContainsFunc(places, n.Range().Overlaps) {
				places = append(places, n.Range())
			}
		})
		if places == nil {
			continue
		}
		if !s.marked || len(places) > 1 {
			read = "nonsensitive(" + read + ")"
		}
		slices.SortFunc(places, func(a, b hcl.Range) int { return b.Start.Byte - a.Start.Byte })
		for _, place := range places {
			text = text[:place.Start.Byte] + read + text[place.End.Byte:]
		}
		if p.moved[name].Type() == cty.NilType {
			p.moved[name] = s.value
			text += fmt.Sprintf("\nvariable %q {\n  type      = string\n  sensitive = true\n}\n", name)
		}
	}
	return text
}

// noteKeptSecret lists a unit whose HCL is copied with a secret in it.
func (d *draft) noteKeptSecret(dir *directory, u *unit) {
	if u.kept == "" && dir.kept == "" {
		return
	}
	names := d.secretsOf(u)
	isLeft := func(name string) bool {
		return !dir.isRoot() || !slices.ContainsFunc(names, func(other string) bool {
			return d.moved[other].Type() != cty.NilType && d.moved[other].RawEquals(d.extracted[name].value)
		})
	}
	keysInJSON := u.kind == "encryption" && u.file().isJSON && proof.SoundsSecret(string(u.pieces[0].json()))
	if keysInJSON || slices.ContainsFunc(names, isLeft) || u.variable != nil && (u.variable.DefaultFrom != "" || d.passed[u.variable]) {
		pos := diag.Pos{File: filepath.Join(d.Origin.Source, dir.source().Dir, u.file().name), Line: u.pieces[0].span.Start.Line}
		d.notes = append(d.notes, Note{pos, u.address + " stays HCL, and its copy spells out a secret: make that a variable"})
	}
}
