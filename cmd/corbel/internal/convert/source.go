package convert

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
)

// sourceFile is a file that the loader has accepted, parsed again for what the graph lacks: its text and its comments.
type sourceFile struct {
	name   string
	text   []byte
	isJSON bool
	layout
}

func (f *sourceFile) stem() string {
	name := strings.TrimSuffix(f.name, ".json")
	return name[:strings.LastIndex(name, ".")]
}

// piece is where a unit is written.
type piece struct {
	file *sourceFile
	// within holds the kinds and labels that enclose it. In the native syntax, the text has the block's own.
	within []string
	// body is nil for a local.
	body hcl.Body
	// span is the whole of it in the native syntax, and in JSON starts with the value.
	span hcl.Range
	// element is its place, if the JSON value is an array of blocks.
	element int
}

func headers(kinds map[string]int) *hcl.BodySchema {
	schema := &hcl.BodySchema{}
	for kind, labels := range kinds {
		schema.Blocks = append(schema.Blocks, hcl.BlockHeaderSchema{Type: kind, LabelNames: make([]string, labels)})
	}
	return schema
}

var (
	topLevel = headers(map[string]int{
		"terraform": 0, "provider": 1, "variable": 1, "locals": 0, "output": 1, "module": 1, "resource": 2, "data": 2, "ephemeral": 2,
		"moved": 0, "import": 0, "removed": 0, "check": 1,
	})
	settings = headers(map[string]int{"provider_meta": 1, "encryption": 0, "backend": 1})
)

// read finds the units of the directory, and the declaration of each.
func (d *directory) read(c *program.Config) {
	d.byAddress = map[string]*unit{}
	texts := slices.Clone(d.source().Texts)
	slices.SortStableFunc(texts, func(a, b *program.Text) int { return overrideRank(a.Name) - overrideRank(b.Name) })
	for _, text := range texts {
		f := &sourceFile{name: text.Name, text: text.Content, isJSON: strings.HasSuffix(text.Name, ".json")}
		d.files = append(d.files, f)
		var parsed *hcl.File
		if f.isJSON {
			parsed, _ = hcljson.Parse(f.text, f.name)
		} else {
			parsed, _ = hclsyntax.ParseConfig(f.text, f.name, hcl.InitialPos)
			f.layout = layOut(f.text, parsed.Body.(*hclsyntax.Body))
		}
		d.readBlocks(f, parsed.Body, topLevel, nil)
	}
	if len(d.files) == 1 && d.files[0].isJSON { // A program wrote it, in the order of the alphabet.
		slices.SortStableFunc(d.units, func(a, b *unit) int { return slices.Index(usualOrder, a.kind) - slices.Index(usualOrder, b.kind) })
	}
	imports := c.Imports
	for _, u := range d.units {
		if d.bind(u, c); u.kind == "import" {
			u.imported, imports = &imports[0], imports[1:]
			u.address = "import " + u.imported.To.String()
		}
	}
}

var usualOrder = []string{"variable", "provider", "local", "data", "resource", "module", "import", "moved", "removed", "check", "output"}

func overrideRank(name string) int {
	if stem := (&sourceFile{name: name}).stem(); stem == "override" || strings.HasSuffix(stem, "_override") {
		return 1
	}
	return 0
}

func (d *directory) readBlocks(f *sourceFile, body hcl.Body, kinds *hcl.BodySchema, outer []string) {
	content, _, _ := body.PartialContent(kinds)
	elements := map[hcl.Range]int{}
	for _, b := range content.Blocks {
		p := piece{file: f, within: outer, body: b.Body, span: b.DefRange, element: elements[b.DefRange]}
		if elements[b.DefRange]++; f.isJSON {
			p.within = slices.Concat(outer, []string{b.Type}, b.Labels)
		} else {
			p.span = f.spans[[2]int{b.DefRange.Start.Line, b.DefRange.Start.Column}]
		}
		switch b.Type {
		case "terraform":
			d.readBlocks(f, b.Body, settings, []string{b.Type})
		case "backend":
			d.backends = append(d.backends, b.Body)
		case "locals":
			d.readLocals(f, b.Body)
		default:
			d.add(&unit{kind: b.Type, name: strings.Join(b.Labels, "."), pieces: []piece{p}})
		}
	}
}

func (d *directory) readLocals(f *sourceFile, body hcl.Body) {
	attributes, _ := body.JustAttributes()
	var locals []*unit
	for name, attribute := range attributes {
		p := piece{file: f, within: []string{"locals"}, span: attribute.Range}
		if f.isJSON {
			p.within, p.span, p.element = append(p.within, name), attribute.Expr.Range(), -1
		}
		locals = append(locals, &unit{kind: "local", name: name, pieces: []piece{p}})
	}
	slices.SortFunc(locals, func(a, b *unit) int { return a.pieces[0].span.Start.Byte - b.pieces[0].span.Start.Byte })
	for _, u := range locals {
		d.add(u)
	}
}

// add takes a second unit of one address for an override.
func (d *directory) add(u *unit) {
	u.verbatim = map[string]bool{}
	switch u.kind {
	case "resource":
		u.address = u.name
	case "variable":
		u.address = "var." + u.name
	case "provider":
		if alias := u.attribute("alias"); alias != nil {
			if value, _ := alias.Value(nil); value.Type() == cty.String && value.IsKnown() && !value.IsNull() {
				u.name += "." + value.AsString()
			}
		}
		u.address = "provider." + u.name
	case "moved", "removed":
		u.address = u.kind + " " + dotted(u.attribute("from"))
		d.units = append(d.units, u)
		return
	case "import":
		d.units = append(d.units, u)
		return
	default:
		u.address = strings.TrimSuffix(u.kind+"."+u.name, ".")
	}
	if first := d.byAddress[u.address]; first != nil {
		first.pieces = append(first.pieces, u.pieces...)
		return
	}
	d.units, d.byAddress[u.address] = append(d.units, u), u
}

func (d *directory) bind(u *unit, c *program.Config) {
	value := func(kind addrs.ValueKind) *program.Value {
		return c.ByValue[addrs.Value{Module: d.Addr, Kind: kind, Name: u.name}]
	}
	check := func(name string) *program.Check {
		return find(c.Checks, func(check *program.Check) bool { return check.Module == d.Module && check.Name == name })
	}
	switch {
	case u.kind == "resource" || u.kind == "data" || u.kind == "ephemeral":
		kind, name, _ := strings.Cut(u.name, ".")
		mode := map[string]addrs.Mode{"data": addrs.Data, "ephemeral": addrs.Ephemeral}[u.kind]
		u.resource = c.ByAddr[addrs.Declaration{Module: d.Addr, Mode: mode, Type: kind, Name: name}]
	case u.kind == "local":
		u.value = value(addrs.Local)
	case u.kind == "module":
		u.call = c.ByCall[d.Addr.Child(u.name)]
	case u.kind == "check":
		u.check = check(u.name)
	case u.kind == "variable" && d.isRoot():
		u.variable, u.check = find(c.Variables, func(v *program.Variable) bool { return v.Name == u.name }), check(u.address)
	case u.kind == "variable":
		u.value = value(addrs.Input)
		u.variable = u.value.Variable
	case u.kind == "output" && d.isRoot():
		u.output = find(c.Outputs, func(o *program.Output) bool { return o.Name == u.name })
	case u.kind == "output":
		u.value = value(addrs.Result)
	case u.kind == "provider":
		local, alias, _ := strings.Cut(u.name, ".")
		u.provider = find(c.Providers, func(p *program.Provider) bool {
			return p.Requirement == d.source().Names[local] && p.Addr.Alias == alias && p.Addr.Module.Call() == d.Addr
		})
	}
}

// find returns the zero value if no element matches.
func find[T any](list []T, matches func(T) bool) (found T) {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		return list[i]
	}
	return found
}

// json is the value of a piece in that syntax.
func (p piece) json() json.RawMessage {
	var value json.RawMessage
	_ = json.NewDecoder(bytes.NewReader(p.file.text[p.span.Start.Byte:])).Decode(&value) // It has been parsed.
	var blocks []json.RawMessage
	if p.element >= 0 && json.Unmarshal(value, &blocks) == nil {
		return blocks[p.element]
	}
	return value
}
