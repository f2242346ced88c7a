package hcl

import (
	"cmp"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/vars"
)

// block is a block of either syntax, whose expressions are not translated yet.
type block struct {
	kind   string
	labels []string
	pos    diag.Pos
	// content is what the language defines, and rest is what a provider or a module does.
	content
	rest content
	// body is that of a block which the grammar leaves unread.
	body hcl.Body
}

// content is in written order.
type content struct {
	arguments []*hcl.Attribute
	blocks    []*block
}

// argument returns nil if there is none of that name.
func (c content) argument(name string) hcl.Expression {
	for _, argument := range c.arguments {
		if argument.Name == name {
			return argument.Expr
		}
	}
	return nil
}

func (c content) all(kind string) (found []*block) {
	for _, b := range c.blocks {
		if b.kind == kind {
			found = append(found, b)
		}
	}
	return found
}

// one returns an empty block if there is none of that kind.
func (c content) one(kind string) *block {
	if found := c.all(kind); found != nil {
		return found[0]
	}
	return &block{}
}

func (c content) empty() bool { return len(c.arguments)+len(c.blocks) == 0 }

func (b *block) String() string { return strings.Join(append([]string{b.kind}, b.labels...), " ") }

func posOf(r hcl.Range) diag.Pos {
	return diag.Pos{File: r.Filename, Line: r.Start.Line, Column: max(r.Start.Column, 1)}
}

// translated puts HCL's problems in our form.
func translated(problems hcl.Diagnostics) (list diag.List) {
	for _, raised := range problems {
		problem := diag.Diagnostic{Summary: strings.ToLower(raised.Summary[:1]) + raised.Summary[1:], Detail: raised.Detail}
		if raised.Subject != nil {
			problem.Pos = posOf(*raised.Subject)
		}
		list = append(list, problem)
	}
	return list
}

// file is one parsed file.
type file struct {
	name string
	text []byte
	content
	problems diag.List
	required program.Span
}

func parseFile(files fs.FS, name, dir string) *file {
	f, place := &file{name: name}, filepath.Join(dir, name)
	var err error
	if f.text, err = readText(files, name, place); err == nil {
		err = vars.CheckNesting(place, f.text)
	}
	if f.problems = diag.FromError(err); err != nil {
		return f
	}
	var parsed *hcl.File
	var problems hcl.Diagnostics
	if strings.HasSuffix(name, ".json") {
		parsed, problems = hcljson.Parse(f.text, place)
	} else {
		parsed, problems = hclsyntax.ParseConfig(f.text, place, hcl.InitialPos)
	}
	if f.problems = vars.CheckHeredoc(f.text, problems); f.problems != nil {
		return f
	}
	if problems.HasErrors() {
		// Later syntax errors mostly follow from the first.
		f.problems = translated(problems[:1])
		return f
	}
	f.content = f.read(&hcl.Block{Body: parsed.Body}, fileGrammar).content
	return f
}

func (f *file) check(problems hcl.Diagnostics) {
	f.problems = append(f.problems, translated(problems)...)
}

func (f *file) read(written *hcl.Block, g *grammar) *block {
	b := &block{kind: written.Type, labels: written.Labels, pos: posOf(written.DefRange)}
	var own *hcl.BodyContent
	var problems hcl.Diagnostics
	switch g.rest {
	case unread:
		b.body = written.Body
		return b
	case nothingElse:
		own, problems = written.Body.Content(g.bodySchema())
	default:
		var remain hcl.Body
		own, remain, problems = written.Body.PartialContent(g.bodySchema())
		if native, ok := written.Body.(*hclsyntax.Body); ok {
			b.rest = f.nativeRest(native, own, g)
		} else {
			b.rest = f.jsonRest(remain, g)
		}
	}
	if native, ok := written.Body.(*hclsyntax.Body); ok && b.kind == "required_providers" {
		f.required = program.Span{Start: written.DefRange.Start.Byte, End: native.SrcRange.End.Byte}
	}
	f.check(problems)
	b.arguments = inOrder(own.Attributes)
	for _, nested := range own.Blocks {
		inner := f.read(nested, g.blocks[nested.Type])
		if first := b.one(nested.Type); !g.blocks[nested.Type].repeats && first.kind != "" {
			f.problems = append(f.problems, diag.Errorf(inner.pos, "there is already a %s block at %s", inner.kind, first.pos).Mend("Merge the two."))
		}
		b.blocks = append(b.blocks, inner)
	}
	f.unescape(b)
	return b
}

// unescape adds to a block's rest what the block "_" holds, which exists for names that the language takes for itself.
func (f *file) unescape(b *block) {
	escaped := b.one("_").rest
	for _, argument := range escaped.arguments {
		if b.rest.argument(argument.Name) != nil {
			f.problems = append(f.problems, diag.Errorf(posOf(argument.Range), "the argument %q is also set outside this block", argument.Name))
		}
	}
	b.rest = content{append(b.rest.arguments, escaped.arguments...), append(b.rest.blocks, escaped.blocks...)}
}

func (f *file) nativeRest(body *hclsyntax.Body, own *hcl.BodyContent, g *grammar) (rest content) {
	others := hcl.Attributes{}
	for name, attribute := range body.Attributes {
		if own.Attributes[name] == nil {
			others[name] = attribute.AsHCLAttribute()
		}
	}
	rest.arguments = inOrder(others)
	for _, nested := range body.Blocks {
		switch pos := posOf(nested.DefRange()); {
		case g.blocks[nested.Type] != nil:
		case g.rest != anyBody:
			f.problems = append(f.problems, diag.Errorf(pos, "a %s block is not allowed here", nested.Type).Mend("To set an argument, add an equals sign."))
		case nested.Type != "dynamic":
			rest.blocks = append(rest.blocks, f.read(nested.AsHCLBlock(), plainBody))
		case len(nested.Labels) != 1:
			f.problems = append(f.problems, diag.Errorf(pos, "a dynamic block needs one label: the kind of block to make"))
		default:
			rest.blocks = append(rest.blocks, f.read(nested.AsHCLBlock(), dynamic))
		}
	}
	return rest
}

func inOrder(attributes hcl.Attributes) []*hcl.Attribute {
	return slices.SortedFunc(maps.Values(attributes), func(a, b *hcl.Attribute) int { return cmp.Compare(a.Range.Start.Byte, b.Range.Start.Byte) })
}
