package eval

import (
	"cmp"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// Body evaluates a body into the object that a provider expects: every
// attribute and block of the schema, null or empty where nothing is written.
// It has the marks of the expressions, not those that the schema asks for.
// After an error the result is unknown.
func (s Scope) Body(body expr.Body, block *schema.Block) (cty.Value, diag.List) {
	d := decoder{evaluation: evaluation{Scope: s}}
	object := d.object(body, block, nil, "")
	if len(d.problems) > 0 {
		return cty.UnknownVal(block.Type()), d.problems.Sorted()
	}
	return object, nil
}

type decoder struct {
	evaluation
	problems diag.List
}

func (d *decoder) fail(path, mend, format string, args ...any) {
	problem := diag.Errorf(diag.Pos{}, format, args...).On("", path)
	problem.Detail = mend
	d.problems = append(d.problems, problem)
}

func (d *decoder) evaluate(e expr.Expr, f *frame, path string) cty.Value {
	value, problems := d.checked(e, f)
	d.problems = append(d.problems, about(path, problems)...)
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
	for _, argument := range body.Arguments {
		if attribute := block.Attributes[argument.Name]; attribute != nil {
			members[argument.Name] = d.argument(argument.Value, attribute, f, prefix+argument.Name)
		} else {
			d.fail(prefix+argument.Name, regenerate, "the provider has no such argument")
		}
	}
	written := map[string][]*expr.Block{}
	for i := range body.Blocks {
		name := body.Blocks[i].Name
		written[name] = append(written[name], &body.Blocks[i])
	}
	for name, nested := range block.Blocks {
		members[name] = d.blocks(written[name], nested, f, prefix+name)
		delete(written, name)
	}
	for name, blocks := range written {
		if nested := asBlocks(block.Attributes[name]); nested != nil {
			members[name] = d.blocks(blocks, nested, f, prefix+name)
		} else {
			d.fail(prefix+name, regenerate, "the provider has no such block")
		}
	}
	for name, attribute := range block.Attributes {
		if _, set := members[name]; set {
			continue
		}
		if attribute.Required {
			d.fail(prefix+name, "Set it. If the bindings lack it, regenerate them with corbel gen.", "a required argument is missing")
		}
		members[name] = cty.NullVal(attribute.ValueType())
	}
	return cty.ObjectVal(members)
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
		d.fail(path, regenerate, "only the provider can set this attribute")
	}
	if value.Type().Equals(t) {
		return value
	}
	d.checkMembers(e, t, path)
	converted, err := convert.Convert(value, lenient(t))
	if err != nil {
		reason := err.Error()
		if attribute.Sensitive || attribute.WriteOnly || f.hidden() || value.ContainsMarked() {
			reason = "the provider wants " + t.FriendlyNameForConstraint()
		}
		d.fail(path, "If the provider changed the type, regenerate the bindings with corbel gen.", "unsuitable value: %s", reason)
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
