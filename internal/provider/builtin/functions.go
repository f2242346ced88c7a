package builtin

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider"
)

var functions = map[string]*provider.Function{
	"decode_tfvars": signature("Reads the text of a variables file as an object.", "content", cty.String, cty.DynamicPseudoType),
	"encode_tfvars": signature("Writes an object as the text of a variables file.", "input", cty.DynamicPseudoType, cty.String),
	"encode_expr":   signature("Writes a value as an HCL expression.", "expr", cty.DynamicPseudoType, cty.String),
}

func signature(summary, parameter string, takes, gives cty.Type) *provider.Function {
	return &provider.Function{
		Summary: summary, Result: gives,
		Parameters: []provider.Parameter{{Name: parameter, Type: takes}},
	}
}

// CallFunction implements provider.Provider.
func (Provider) CallFunction(_ context.Context, name string, arguments []cty.Value) (result cty.Value, err error) {
	switch name {
	case "decode_tfvars":
		result, err = decodeVariables(arguments[0].AsString())
	case "encode_tfvars":
		result, err = encodeVariables(arguments[0])
	default:
		result = cty.StringVal(string(hclwrite.TokensForValue(arguments[0]).Bytes()))
	}
	if err != nil {
		return cty.NilVal, provider.FunctionError{Text: err.Error()}
	}
	return result, nil
}

func decodeVariables(text string) (cty.Value, error) {
	file, problems := hclsyntax.ParseConfig([]byte(text), "content", hcl.InitialPos)
	if problems.HasErrors() {
		return cty.NilVal, problems
	}
	attributes, problems := file.Body.JustAttributes()
	variables := make(map[string]cty.Value, len(attributes))
	for name, attribute := range attributes {
		value, more := attribute.Expr.Value(nil)
		variables[name], problems = value, append(problems, more...)
	}
	if problems.HasErrors() {
		return cty.NilVal, problems
	}
	return cty.ObjectVal(variables), nil
}

func encodeVariables(variables cty.Value) (cty.Value, error) {
	if !variables.Type().IsObjectType() {
		return cty.NilVal, errors.New("it must be an object")
	}
	file := hclwrite.NewEmptyFile()
	for name, value := range variables.Elements() {
		if !hclsyntax.ValidIdentifier(name.AsString()) {
			return cty.NilVal, fmt.Errorf("%q cannot name a variable", name.AsString())
		}
		file.Body().SetAttributeValue(name.AsString(), value)
	}
	return cty.StringVal(string(file.Bytes())), nil
}
