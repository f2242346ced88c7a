package eval

import (
	"cmp"
	"maps"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/internal/suggest"
)

// Body evaluates a body into the object that a provider expects: every
// attribute and block of the schema, null or empty where nothing is written.
// It has the marks of the expressions, not those that the schema asks for.
// After an error the result is unknown.
func (s Scope) Body(body expr.Body, block *schema.Block) (cty.Value, diag.List) {
	d := decoder{evaluation: evaluation{Scope: s}, loaded: body.Loaded}
	object := d.object(body, block, nil, "")
	if len(d.problems) > 0 {
		return cty.UnknownVal(block.Type()), d.problems.Sorted()
	}
	return object, nil
}

type decoder struct {
	evaluation
	problems diag.List
	// loaded tells that the body is HCL's, and pos is the line of the argument or block at hand, if it has one.
	loaded bool
	pos    diag.Pos
}

// forBindings is advice that does not hold for HCL.
func (d *decoder) forBindings(mend string) string {
	if d.loaded {
		return ""
	}
	return mend
}

func (d *decoder) fail(path, mend, format string, args ...any) {
	problem := diag.Errorf(d.pos, format, args...).On("", path)
	problem.Detail = mend
	d.problems = append(d.problems, problem)
}

func (d *decoder) evaluate(e expr.Expr, f *frame, path string) cty.Value {
	value, problems := d.checked(e, f)
	d.problems = append(d.problems, about(path, problems).At(d.pos, "")...)
	return value
}

// about names the attribute in the problems that name none.
func about(attribute string, problems diag.List) diag.List {
	for i := range problems {
		problems[i].Attribute = cmp.Or(problems[i].Attribute, attribute)
	}
	return problems
}

func (d *decoder) object(body expr.Body, block *schema.Block, f *frame, prefix string) cty.Value {
	members := make(map[string]cty.Value, len(block.Attributes)+len(block.Blocks))
	written, outer := map[string][]*expr.Block{}, d.pos
	for _, argument := range body.Arguments {
		d.pos = argument.Pos
		if attribute := block.Attributes[argument.Name]; attribute != nil {
			members[argument.Name] = d.argument(argument.Value, attribute, f, prefix+argument.Name)
		} else if blocks := d.asWrittenBlocks(argument, block, prefix); blocks != nil {
			written[argument.Name] = blocks
		}
	}
	d.pos = outer
	for i := range body.Blocks {
		name := body.Blocks[i].Name
		written[name] = append(written[name], &body.Blocks[i])
	}
	for name, nested := range block.Blocks {
		members[name] = d.blocks(written[name], nested, f, prefix+name)
		delete(written, name)
	}
	for name, blocks := range written {
		d.attributeOfBlocks(members, blocks, block, f, prefix+name)
	}
	for name, attribute := range block.Attributes {
		if _, set := members[name]; set {
			continue
		}
		if attribute.Required {
			d.fail(prefix+name, d.forBindings("Set it. If the bindings lack it, regenerate them with corbel gen."), "a required argument is missing")
		}
		members[name] = cty.NullVal(attribute.ValueType())
	}
	return cty.ObjectVal(members)
}

// asWrittenBlocks handles an argument that the schema has no attribute for. Only in JSON can that be blocks.
func (d *decoder) asWrittenBlocks(argument expr.Argument, block *schema.Block, prefix string) []*expr.Block {
	switch nested, path := block.Blocks[argument.Name], prefix+argument.Name; {
	case nested != nil && argument.MayBeBlocks:
		blocks, ok := JSONBlocks(argument.Value, expr.Block{Name: argument.Name, Pos: argument.Pos}, nested.Nesting == schema.Map)
		if ok {
			return blocks
		}
		d.fail(path, "", "a block is a JSON object, and several are an array of objects")
	case nested != nil && d.loaded:
		d.fail(path, "Leave out the equals sign. For any number of them, write a dynamic block.", "the provider takes a block here, not an argument")
	default:
		d.fail(path, cmp.Or(d.forBindings(regenerate), suggest.DidYouMean(argument.Name, maps.Keys(block.Attributes))), "the provider has no such argument")
	}
	return nil
}

// attributeOfBlocks handles blocks that the schema has no nested block for.
func (d *decoder) attributeOfBlocks(members map[string]cty.Value, blocks []*expr.Block, block *schema.Block, f *frame, path string) {
	defer func(outer diag.Pos) { d.pos = outer }(d.pos)
	name := blocks[0].Name
	_, set := members[name]
	d.pos = blocks[0].Pos
	switch nested := asBlocks(block.Attributes[name]); {
	case set:
		d.fail(path, "", "it is set both as an argument and as a block")
	case nested != nil:
		// OpenTofu takes no blocks for no argument, even where a dynamic block gave none.
		value := d.blocks(blocks, nested, f, path)
		if bare, _ := value.Unmark(); !d.loaded || !bare.IsKnown() || bare.LengthInt() > 0 {
			members[name] = value
		}
	case block.Attributes[name] != nil && d.loaded:
		d.fail(path, "Add an equals sign.", "the provider takes an argument here, not a block")
	default:
		d.fail(path, cmp.Or(d.forBindings(regenerate), suggest.DidYouMean(name, maps.Keys(block.Blocks))), "the provider has no such block")
	}
}

// asBlocks gives the block form of an attribute that holds a list or a set of objects, or else nil.
func asBlocks(attribute *schema.Attribute) *schema.NestedBlock {
	if attribute == nil || attribute.Nested != nil {
		return nil
	}
	t := attribute.Type
	if !t.IsListType() && !t.IsSetType() || !t.ElementType().IsObjectType() {
		return nil
	}
	nested := &schema.NestedBlock{Nesting: schema.List, Block: &schema.Block{Attributes: map[string]*schema.Attribute{}}}
	if t.IsSetType() {
		nested.Nesting = schema.Set
	}
	for name, member := range t.ElementType().AttributeTypes() {
		nested.Block.Attributes[name] = &schema.Attribute{Type: member, Optional: true}
	}
	return nested
}

func (d *decoder) argument(e expr.Expr, attribute *schema.Attribute, f *frame, path string) cty.Value {
	t := attribute.ValueType()
	value := d.evaluate(e, f, path)
	if attribute.Computed && !attribute.Optional && value.IsKnown() && !value.IsNull() {
		d.fail(path, d.forBindings(regenerate), "only the provider can set this attribute")
	}
	if value.Type().Equals(t) {
		return value
	}
	wanted := inHCL(attribute)
	if !d.loaded {
		d.checkMembers(e, t, path)
		wanted = lenient(t)
	}
	converted, err := convert.Convert(value, wanted)
	if err != nil {
		reason := err.Error()
		if attribute.Sensitive || attribute.WriteOnly || f.hidden() || value.ContainsMarked() {
			reason = "the provider wants " + t.FriendlyNameForConstraint()
		}
		d.fail(path, d.forBindings("If the provider changed the type, regenerate the bindings with corbel gen."), "unsuitable value: %s", reason)
		return cty.UnknownVal(t)
	}
	return converted
}

// lenient lets any member of any object in t be left out.
func lenient(t cty.Type) cty.Type {
	switch {
	case t.IsListType():
		return cty.List(lenient(t.ElementType()))
	case t.IsSetType():
		return cty.Set(lenient(t.ElementType()))
	case t.IsMapType():
		return cty.Map(lenient(t.ElementType()))
	case t.IsObjectType():
		members, names := map[string]cty.Type{}, []string{}
		for name, member := range t.AttributeTypes() {
			members[name], names = lenient(member), append(names, name)
		}
		return cty.ObjectWithOptionalAttrs(members, names)
	default:
		return t
	}
}

// checkMembers reports the written members that t lacks, which conversion would drop in silence.
func (d *decoder) checkMembers(e expr.Expr, t cty.Type, path string) {
	if t.IsCollectionType() && t.ElementType().IsPrimitiveType() {
		return
	}
	switch e := e.(type) {
	case *expr.Tuple:
		for i := 0; i < len(e.Items) && t.IsCollectionType(); i++ {
			d.checkMembers(e.Items[i], t.ElementType(), path+"["+strconv.Itoa(i)+"]")
		}
	case *expr.Object:
		for _, item := range e.Items {
			switch {
			case t.IsMapType():
				d.checkMembers(item.Value, t.ElementType(), path+"[*]")
			case !t.IsObjectType():
			case t.HasAttribute(item.Key):
				d.checkMembers(item.Value, t.AttributeType(item.Key), path+"."+item.Key)
			case item.Value != expr.Null:
				d.fail(path+"."+item.Key, regenerate, "the provider has no such argument")
			}
		}
	}
}
