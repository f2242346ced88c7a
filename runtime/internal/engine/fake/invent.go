package fake

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// complete puts given or invented values in place of the unknown ones. Inventions differ with the seed.
func complete(block *schema.Block, planned, given cty.Value, seed string) (cty.Value, error) {
	return cty.Transform(planned, func(path cty.Path, value cty.Value) (cty.Value, error) {
		if value.IsKnown() {
			return value, nil
		}
		if own, err := path.Apply(given); err == nil && !own.IsNull() {
			if own, err = convert.Convert(own, value.Type()); err != nil {
				return value, fmt.Errorf("the value that the test gives %s does not fit: %w", objchange.FormatPath(path), err)
			}
			return own, nil
		}
		name, result := "", false
		if step, ok := path[len(path)-1].(cty.GetAttrStep); ok {
			attribute := block.Attributes[step.Name]
			name, result = step.Name, len(path) == 1 && attribute != nil && !attribute.Optional
		}
		return invent(value.Type(), name, seed+" "+objchange.FormatPath(path), result), nil
	})
}

// invent gives a list an element only if it is a result, which programs index. In an argument it would pass for a setting.
func invent(t cty.Type, name, seed string, result bool) cty.Value {
	switch {
	case t == cty.String:
		text := fmt.Sprintf("fake-%.4x", sha256.Sum256([]byte(seed)))
		if strings.HasSuffix("_"+strings.TrimSuffix(name, "s"), "_arn") {
			// The AWS provider parses these while it plans.
			text = "arn:aws:fake:us-east-1:123456789012:" + text
		}
		return cty.StringVal(text)
	case t == cty.Number:
		return cty.Zero
	case t == cty.Bool:
		return cty.False
	case t.IsObjectType():
		members := map[string]cty.Value{}
		for name, member := range t.AttributeTypes() {
			members[name] = invent(member, name, seed+"."+name, result)
		}
		return cty.ObjectVal(members)
	case t.IsListType() && result:
		return cty.ListVal([]cty.Value{invent(t.ElementType(), name, seed, result)})
	case t.IsSetType() && result:
		return cty.SetVal([]cty.Value{invent(t.ElementType(), name, seed, result)})
	case t.IsListType():
		return cty.ListValEmpty(t.ElementType())
	case t.IsSetType():
		return cty.SetValEmpty(t.ElementType())
	case t.IsMapType():
		return cty.MapValEmpty(t.ElementType())
	default:
		return cty.NullVal(t)
	}
}

var invention = regexp.MustCompile(`fake-[0-9a-f]{8}`)

// withoutInventions makes them unknown again, so that a provider finds fault only with what the user wrote.
func withoutInventions(config cty.Value) cty.Value {
	// The callback never fails.
	config, _ = cty.Transform(config, func(_ cty.Path, value cty.Value) (cty.Value, error) {
		if value.Type() == cty.String && value.IsKnown() && !value.IsNull() && invention.MatchString(value.AsString()) {
			return cty.UnknownVal(cty.String), nil
		}
		return value, nil
	})
	return config
}
