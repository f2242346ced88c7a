package draft

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// ListArguments reads NAME=VALUE pairs as --var does, into the configuration of a list.
func ListArguments(block *schema.Block, pairs []string) (cty.Value, error) {
	members := map[string]cty.Value{}
	maps.Copy(members, block.Empty().AsValueMap())
	takes := "It takes no --where."
	if len(members) > 0 {
		takes = "It takes --where NAME=VALUE for " + strings.Join(slices.Sorted(maps.Keys(members)), ", ") + "."
	}
	for _, pair := range pairs {
		name, text, found := strings.Cut(pair, "=")
		empty, known := members[name]
		if !found || !known {
			return cty.NilVal, diag.Errorf(diag.Pos{}, "the list has no argument %q, or it is given no value", name).Mend("%s", takes)
		}
		var err error
		if members[name], err = parse(text, empty.Type()); err != nil {
			return cty.NilVal, diag.Errorf(diag.Pos{}, "--where %s cannot be read: %v", name, err).
				Mend(`Write a list or blocks as in a .tfvars file, and quote them for the shell: '["a"]' or '[{ name = "a" }]'.`)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(block.Attributes)) {
		if block.Attributes[name].Required && members[name].IsNull() {
			return cty.NilVal, diag.Errorf(diag.Pos{}, "the list needs %s", name).Mend("Add --where %s=VALUE.", name)
		}
	}
	return cty.ObjectVal(members), nil
}

func parse(text string, t cty.Type) (cty.Value, error) {
	value := cty.StringVal(text)
	if !t.IsPrimitiveType() {
		expression, problems := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
		if !problems.HasErrors() {
			value, problems = expression.Value(nil)
		}
		if problems.HasErrors() {
			return cty.NilVal, errors.New(problems[0].Summary)
		}
	}
	return convert.Convert(value, t)
}
