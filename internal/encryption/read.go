package encryption

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/diag"
)

// Evaluate works out an argument from what is known before any state is read.
type Evaluate func(hcl.Expression) (cty.Value, diag.List)

var (
	configSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: KeyProvider, LabelNames: []string{"type", "name"}}, {Type: Method, LabelNames: []string{"type", "name"}},
		{Type: "state"}, {Type: "plan"}, {Type: "remote_state_data_sources"},
	}}
	remoteSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "default"}, {Type: "remote_state_data_source", LabelNames: []string{"name"}},
	}}
	fallback      = []hcl.BlockHeaderSchema{{Type: "fallback"}}
	readerSchema  = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: Method}}, Blocks: fallback}
	enforceSchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: Method}, {Name: "enforced"}}, Blocks: fallback}
)

// Read takes in the inside of an encryption block. What it refers to may lie in another that is merged with it.
func Read(body hcl.Body, evaluate Evaluate) (Config, diag.List) {
	r := reader{evaluate: evaluate}
	c := Config{Blocks: map[string]Block{}, Remote: map[string]Target{}}
	for _, b := range r.content(body, configSchema).Blocks {
		switch b.Type {
		case "state":
			c.State = r.target(b, enforceSchema)
		case "plan":
			c.Plan = r.target(b, enforceSchema)
		case KeyProvider, Method:
			block := r.block(b)
			c.Blocks[block.Address()] = block
		default:
			for _, source := range r.content(b.Body, remoteSchema).Blocks {
				if target := r.target(source, readerSchema); source.Type == "default" {
					c.Default = target
				} else {
					c.Remote[source.Labels[0]] = target
				}
			}
		}
	}
	return c, r.problems
}

// discreet puts HCL's problems in our form without their details, which may quote a passphrase.
func discreet(problems hcl.Diagnostics) (list diag.List) {
	for _, raised := range problems {
		var pos diag.Pos
		if raised.Subject != nil {
			pos = posOf(*raised.Subject)
		}
		list = append(list, diag.Errorf(pos, "the encryption settings are not valid: %s", strings.ToLower(raised.Summary[:1])+raised.Summary[1:]))
	}
	return list
}

func posOf(r hcl.Range) diag.Pos {
	return diag.Pos{File: r.Filename, Line: r.Start.Line, Column: max(r.Start.Column, 1)}
}

type reader struct {
	evaluate Evaluate
	problems diag.List
}

func (r *reader) errorf(at hcl.Range, format string, args ...any) {
	r.problems = append(r.problems, diag.Errorf(posOf(at), format, args...))
}

// content refuses a block that is written twice.
func (r *reader) content(body hcl.Body, schema *hcl.BodySchema) *hcl.BodyContent {
	content, problems := body.Content(schema)
	r.problems = append(r.problems, discreet(problems)...)
	seen := map[string]bool{}
	for _, b := range content.Blocks {
		name := strings.Join(append([]string{b.Type}, b.Labels...), ".")
		if seen[name] {
			r.errorf(b.DefRange, "there is already a block %s", name)
		}
		seen[name] = true
	}
	return content
}

func (r *reader) block(b *hcl.Block) Block {
	block := Block{Type: b.Type, Kind: b.Labels[0], Name: b.Labels[1], Pos: posOf(b.DefRange), Arguments: map[string]Argument{}}
	attributes, problems := b.Body.JustAttributes()
	r.problems = append(r.problems, discreet(problems)...)
	for name, attribute := range attributes {
		var argument Argument
		if b.Type == Method && name == KeysArgument {
			argument.Value = cty.StringVal(r.reference(attribute, KeyProvider))
		} else {
			argument.Value, argument.Problems = r.evaluate(attribute.Expr)
		}
		block.Arguments[name] = argument
	}
	return block
}

func (r *reader) target(b *hcl.Block, schema *hcl.BodySchema) Target {
	content, target := r.content(b.Body, schema), Target{Pos: posOf(b.DefRange)}
	if method := content.Attributes[Method]; method != nil {
		target.Method = r.reference(method, Method)
	}
	if enforced := content.Attributes["enforced"]; enforced != nil {
		target.Enforced = r.flag(enforced)
	}
	for _, nested := range content.Blocks {
		if target.Fallbacks = r.target(nested, readerSchema).Methods(); target.Fallbacks == nil {
			r.errorf(nested.DefRange, "a fallback needs a method")
		}
	}
	return target
}

func (r *reader) flag(attribute *hcl.Attribute) bool {
	value, problems := r.evaluate(attribute.Expr)
	if r.problems = append(r.problems, problems...); problems != nil {
		return false
	}
	value, _ = value.UnmarkDeep()
	value, err := convert.Convert(value, cty.Bool)
	if err != nil {
		r.errorf(attribute.Range, "%s must be true or false", attribute.Name)
	}
	return err == nil && value.RawEquals(cty.True)
}

// reference returns the address of a block of the type. JSON may spell it bare, or as a template.
func (r *reader) reference(attribute *hcl.Attribute, blockType string) string {
	steps, problems := hcl.AbsTraversalForExpr(attribute.Expr)
	if used := attribute.Expr.Variables(); problems != nil && len(used) == 1 {
		steps = used[0]
	}
	var names []string
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		case hcl.TraverseIndex:
			if step.Key.Type() == cty.String && !step.Key.IsNull() {
				names = append(names, step.Key.AsString())
			}
		}
	}
	if len(steps) != 3 || len(names) != 3 || names[0] != blockType {
		r.errorf(attribute.Range, "%s must name a block, as in %s.TYPE.NAME", attribute.Name, blockType)
	}
	return strings.Join(names, ".")
}
