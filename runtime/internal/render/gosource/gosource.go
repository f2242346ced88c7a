// Package gosource prints drafts as Go statements, to paste into a program.
package gosource

import (
	"fmt"
	"go/format"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/bindings"
	"github.com/corbel-iac/corbel/runtime/internal/engine/draft"
)

// Source is the statements for a set of drafts.
type Source struct {
	Text string
	// Type is the struct that they use, with its package.
	Type string
	// Variables lists those that they declare, and Values holds what the objects have for them, where that was read.
	Variables []string
	Values    map[string]cty.Value
}

// printer writes the statements of one draft after another.
type printer struct {
	Source
	set    *draft.Set
	pkg    string
	layout *bindings.Layout
	// identifiers are Go's, and inputs the names of the program's variables.
	identifiers, inputs bindings.Namespace
	// above holds the statements that the declaration at hand needs first.
	above strings.Builder
}

// Print avoids the names of the variables and settings that the program has.
func Print(set *draft.Set, inputs []string) (Source, error) {
	types := bindings.Types(set.Provider.Source.Type, set.Schema)
	t := types[slices.IndexFunc(types, func(t bindings.Type) bool { return t.Kind == bindings.Resource && t.Wire == set.Type })]
	resource, err := t.Catalog.Lookup(t.Wire)
	if err != nil {
		return Source{}, err
	}
	shape, err := bindings.ShapeOf(resource.Block)
	if err != nil {
		return Source{}, err
	}
	p := printer{set: set, pkg: bindings.PackageName(set.Provider.Source.Type), layout: bindings.LayOut(t.Name, shape), inputs: bindings.Namespace{}}
	p.Type, p.Values = p.pkg+"."+t.Name, map[string]cty.Value{}
	p.identifiers = bindings.Namespace{p.configuration(): true}
	for _, name := range inputs {
		p.inputs[name] = true
	}
	var statements []string
	for _, d := range set.Drafts {
		statements = append(statements, p.declaration(d, shape))
	}
	text, err := format.Source([]byte(strings.Join(statements, "\n")))
	p.Text = string(text)
	return p.Source, err
}

// configuration is what the program most likely calls the provider's alias.
func (p *printer) configuration() string {
	return bindings.Unexported(bindings.Words(p.set.Provider.Alias))
}

// identifier lets a number follow its word directly, as in subnet2.
func (p *printer) identifier(words []string) string {
	var joined []string
	for _, word := range words {
		if last := len(joined) - 1; last >= 0 && unicode.IsDigit(rune(word[0])) {
			joined[last] += word
		} else {
			joined = append(joined, word)
		}
	}
	return p.identifiers.Claim(bindings.Unexported(joined))
}

func (p *printer) declaration(d draft.Draft, shape *bindings.Shape) string {
	p.above.Reset()
	// With two words, the name is no keyword and hides no package.
	words, kind := bindings.Words(d.Name), p.set.Type[strings.LastIndex(p.set.Type, "_")+1:]
	if len(words) < 2 || !slices.Contains(words, kind) {
		words = append(words, kind)
	}
	handle := p.identifier(words)
	arguments := []string{"s", strconv.Quote(d.Name), p.Type + p.members(d.Arguments, p.layout.Root, shape, d.Name)}
	if p.set.Provider.Alias != "" {
		arguments = append(arguments, "infra.Using("+p.configuration()+")")
	}
	if d.Ignored != nil {
		arguments = append(arguments, p.ignoring(d.Ignored, shape))
	}
	importing := p.importing(handle, d)
	return fmt.Sprintf("%s%s := infra.Add(%s)\n%s\n", &p.above, handle, strings.Join(arguments, ", "), importing)
}

func (p *printer) ignoring(names []string, shape *bindings.Shape) string {
	var fields []string
	for _, f := range shape.Fields {
		if slices.Contains(names, f.Wire) {
			fields = append(fields, "self."+f.Name)
		}
	}
	return fmt.Sprintf("infra.IgnoreChanges(func(self *%s) infra.Fields {\n// A plan would change these after the import, whatever is written for them.\nreturn infra.Fields{%s}\n})",
		p.Type, strings.Join(fields, ", "))
}

func (p *printer) importing(handle string, d draft.Draft) string {
	spell := func(v cty.Value, name string) string {
		if d.Import.IsMarked() && v.Type() == cty.String {
			return p.variable(v.WithSameMarks(d.Import), "infra.String", d.Name+"_"+name)
		}
		return plain(v)
	}
	naming, _ := d.Import.Unmark()
	if naming.Type() == cty.String {
		return fmt.Sprintf("infra.Import(s, %s, %s)", handle, spell(naming, "id"))
	}
	var members []string
	for name, member := range naming.Elements() {
		if !member.IsNull() {
			members = append(members, plain(name)+": "+spell(member, name.AsString()))
		}
	}
	return fmt.Sprintf("infra.ImportIdentity(s, %s, map[string]any%s)", handle, braces(members))
}

// variable declares one for a value that is secret or was not read.
func (p *printer) variable(v cty.Value, goType, name string) string {
	name = p.inputs.Claim(strings.Join(bindings.Words(name), "_"))
	options, identifier := "", p.identifier(bindings.Words(name))
	if v.IsMarked() {
		options = "Sensitive: true"
	}
	if p.Variables = append(p.Variables, name); v.IsKnown() {
		p.Values[name], _ = v.Unmark()
	}
	goType, isPointer := strings.CutPrefix(goType, "*")
	fmt.Fprintf(&p.above, "%s := infra.Variable(s, %q, infra.Var[%s]{%s})\n", identifier, name, goType, options)
	if isPointer {
		return "&" + identifier
	}
	return identifier
}
