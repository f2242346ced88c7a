package convert

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// argument writes one of the unit's expressions, which the proof knows by the name part. t may be nil.
func (p *printer) argument(part string, e expr.Expr, t *goType, u proof.Use) code {
	p.subject = part
	if p.unit.kind == "local" || p.unit.kind == "output" {
		p.subject = p.unit.name
	}
	switch {
	case p.isVerbatim(part) && p.target(e) == nil && p.secretIn(e) == nil && !proof.Constant(e):
		return p.verbatim(e, or(t, p.natural(e)))
	case t == nil:
		return p.expression(e, want{Use: u})
	default:
		return p.as(e, t, u)
	}
}

func (p *printer) isVerbatim(part string) bool {
	return p.unit.verbatim[everything] || p.unit.verbatim[topOf(part)]
}

// topOf is the argument or block that a path starts with.
func topOf(part string) string {
	if end := strings.IndexAny(part, ".["); end >= 0 {
		return part[:end]
	}
	return part
}

// entry is a field of a struct literal.
type entry struct {
	pos   diag.Pos
	write func() string
}

// inOrder writes entries as the source has them.
func inOrder(entries []entry) (members []string) {
	slices.SortStableFunc(entries, func(a, b entry) int {
		if a.pos.File != b.pos.File {
			return overrideRank(a.pos.File) - overrideRank(b.pos.File)
		}
		return slices.Compare([]int{a.pos.Line, a.pos.Column}, []int{b.pos.Line, b.pos.Column})
	})
	for _, e := range entries {
		members = append(members, e.write())
	}
	return members
}

// body writes the struct of a resource, a provider or a block. The body has been resolved.
func (p *printer) body(body expr.Body, t *goType, block *proof.Block, prefix string) string {
	var entries []entry
	for _, argument := range body.Arguments {
		f, ok := t.field(argument.Name)
		if !ok || f.block {
			return p.refuse("the provider has no argument %s%s", prefix, argument.Name).text
		}
		if proof.IsNull(argument.Value) {
			continue
		}
		if f.readOnly {
			return p.refuse("it sets %s%s, which is only the provider's to set", prefix, argument.Name).text
		}
		entries = append(entries, entry{argument.Pos, func() string {
			value := p.argument(prefix+argument.Name, argument.Value, f.t, proof.Converted(block.Attributes[argument.Name].Type)).text
			return p.around(argument.Pos, false) + f.name + ": " + value
		}})
	}
	for i, first := range body.Blocks {
		f, ok := t.field(first.Name)
		if !ok || !f.block {
			return p.refuse("the provider has no block %s%s", prefix, first.Name).text
		}
		same := func(b expr.Block) bool { return b.Name == first.Name }
		if slices.IndexFunc(body.Blocks, same) == i {
			all := slices.DeleteFunc(slices.Clone(body.Blocks), func(b expr.Block) bool { return !same(b) })
			entries = append(entries, entry{first.Pos, func() string {
				return p.around(first.Pos, true) + f.name + ": " + blocks{p, f, block.Blocks[first.Name], prefix + first.Name}.write(all)
			}})
		}
	}
	return structLiteral(p.spell(t), inOrder(entries))
}

// blocks writes all those of one name.
type blocks struct {
	*printer
	field  field
	schema *proof.Block
	path   string
}

func (b blocks) one(block expr.Block, t *goType) string {
	return b.body(block.Body, t, b.schema, b.path+".")
}

func (b blocks) write(all []expr.Block) string {
	t := b.field.t
	if t.kind == mapKind {
		return b.labelled(all)
	}
	if t.kind == pointerKind && len(all) == 1 {
		if all[0].Dynamic == nil {
			return b.one(all[0], t)
		}
		if text := b.guarded(all[0], func() string { return b.one(all[0], t) }); text != "" {
			return text
		}
	}
	var lists, plain []string
	for i, block := range all {
		if block.Dynamic != nil {
			lists = append(lists, b.dynamic(block))
			continue
		}
		plain = append(plain, strings.TrimLeft(b.around(block.Pos, true), "\n")+b.one(block, t.element))
		if at(all, i+1).Dynamic != nil || i+1 == len(all) {
			lists, plain = append(lists, apply("infra.ListOf", plain...)), nil
		}
	}
	text := lists[0]
	if len(lists) > 1 {
		text = apply("infra.Concat", lists...)
	}
	if t.kind == pointerKind {
		return "tf.Block(" + text + ")"
	}
	return text
}

// guarded writes a block that depends on a condition, or else returns "".
func (b blocks) guarded(block expr.Block, write func() string) string {
	loop := block.Dynamic
	condition, element, ok := proof.Guard(loop.Over)
	usesKey, usesElement := false, false
	block.Body.Each(func(_ string, e expr.Expr) {
		usesKey, usesElement = usesKey || expr.Uses(e, loop.Key), usesElement || expr.Uses(e, loop.Value)
	})
	if !ok || usesKey || b.isLiteral(loop.Over.(*expr.Conditional).If) || b.isVerbatim(b.path) {
		return ""
	}
	// The element gives edges even where nothing uses it.
	unused := func(u *unit) bool { return !slices.Contains(b.referred(condition), u) }
	if !usesElement && slices.ContainsFunc(b.referred(element), unused) || usesElement && isCollection(b.behind(element)) {
		return ""
	}
	if usesElement {
		b.symbols[loop.Value], b.printer.guarded[loop.Value] = b.expression(element, want{}), element
	}
	return apply("infra.When", b.condition(condition, proof.Use{}), write())
}

func (b blocks) dynamic(block expr.Block) string {
	t := b.field.t.element
	if text := b.guarded(block, func() string { return apply("infra.ListOf", b.one(block, t)) }); text != "" {
		return text
	}
	loop, usesKey := *block.Dynamic, false
	block.Body.Each(func(_ string, e expr.Expr) { usesKey = usesKey || expr.Uses(e, loop.Key) })
	words := wordsOf(block.Name)
	b.subject = block.Name
	it := b.iterate(loop, [2]string{1: singular(at(words, len(words)-1))}, proof.Use{})
	if b.isVerbatim(b.path) {
		it.over = b.argument(b.path, loop.Over, it.over.t, proof.Iterated())
	}
	content := func() []code { return []code{{text: b.one(block, t), t: t}} }
	var text string
	switch keyed := it.over.t.kind == mapKind; {
	case it.plain() && keyed && proof.Filter(b.behind(loop.Over)) == nil:
		text, _ = it.with("infra.Collect", it.over.text, true, content)
	case it.plain() && !keyed && !usesKey:
		text, _ = it.with("infra.Transform", it.over.text, false, content)
	default:
		text, _ = it.with("tf.For", it.over.text, true, func() []code { return append(content(), code{text: "infra.True", t: boolType}) })
	}
	return text
}

func (b blocks) labelled(all []expr.Block) string {
	var members []string
	for _, block := range all {
		label, ok := proof.TextOf(block.Label)
		if !ok || block.Dynamic != nil {
			return b.refuse("Go cannot give a dynamic block its labels").text
		}
		members = append(members, b.literal(cty.StringVal(label), want{}).plain+": "+b.one(block, b.field.t.element))
	}
	return "infra.MapOf(" + composite("map[string]"+b.spell(b.field.t.element), members) + ")"
}
