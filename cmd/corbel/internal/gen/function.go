package gen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/bindings"
	"github.com/corbel-iac/corbel/internal/provider"
)

// functions writes one for each that the provider defines, whichever types are generated.
func (p *printer) functions(providerType string, schema *provider.Schema) error {
	names := bindings.Namespace{"Provider": true}
	for _, t := range bindings.Types(providerType, schema) {
		names[t.Name] = true
	}
	for _, wire := range bindings.PlainFirst(slices.Collect(maps.Keys(schema.Functions))) {
		if !hclsyntax.ValidIdentifier(wire) {
			return fmt.Errorf("%q is not a valid name for a function; report it to the provider's authors", wire)
		}
		name := bindings.Exported(bindings.Words(wire))
		if names[name] {
			name += "Func"
		}
		p.function(names.Claim(name), "provider::"+providerType+"::"+wire, wire, schema.Functions[wire])
	}
	return nil
}

func (p *printer) function(name, inHCL, wire string, f *provider.Function) {
	s, taken := bindings.Shapes{}, bindings.Namespace{"result": true, "infra": true, "arguments": true, "each": true, "any": true, "append": true}
	all := slices.Clone(f.Parameters)
	if f.Variadic != nil {
		all = append(all, *f.Variadic)
	}
	signature := &bindings.Shape{Fields: []bindings.Field{{Name: "Result", GoType: s.ValueType(f.Result, true)}}}
	for _, parameter := range all {
		own := taken.Claim(bindings.Unexported(bindings.Words(parameter.Name)))
		signature.Fields = append(signature.Fields, bindings.Field{Name: bindings.Exported([]string{own}), Wire: own, GoType: s.ValueType(parameter.Type, false)})
	}
	l := bindings.LayOut(name, signature)
	l.IsFunction = true

	var generics, parameters, arguments []string
	description := f.Summary + "\n\n" + f.Description
	if strings.HasPrefix(f.Description, strings.TrimSuffix(f.Summary, ".")) {
		description = f.Description
	}
	for i, parameter := range all {
		own := &signature.Fields[i+1]
		spelled := l.Spell(name, own)
		switch constraint := looseConstraint(parameter.Type); {
		case i == len(f.Parameters):
			spelled = "..." + spelled
		case constraint != "":
			spelled = fmt.Sprint("T", len(generics)+1)
			generics = append(generics, spelled+" "+constraint)
		}
		parameters, arguments = append(parameters, own.Wire+" "+spelled), append(arguments, own.Wire)
		if parameter.Description != "" {
			description += "\n\n" + own.Wire + ": " + parameter.Description
		}
	}

	p.WriteByte('\n')
	p.doc(name+" calls the function "+inHCL+".", description, f.Deprecation != "")
	if p.WriteString("func " + name); generics != nil {
		p.WriteString("[" + strings.Join(generics, ", ") + "]")
	}
	result, passed := l.Spell(name, &signature.Fields[0]), strings.Join(arguments, ", ")
	fmt.Fprintf(p, "(%s) %s {\n", strings.Join(parameters, ", "), result)
	if last := len(arguments) - 1; f.Variadic != nil {
		fmt.Fprintf(p, "arguments := []any{%s}\nfor _, each := range %s {\narguments = append(arguments, each)\n}\n", strings.Join(arguments[:last], ", "), arguments[last])
		passed = "arguments..."
	}
	fmt.Fprintf(p, "return infra.ProviderFunction[Provider, %s](%q, %s)\n}\n", result, wire, passed)
	p.nestedTypes(l)
}

// looseConstraint lets a parameter take a Go string or number as it is.
func looseConstraint(t cty.Type) string {
	switch t {
	case cty.String:
		return "infra.Text"
	case cty.Number:
		return "infra.Numeric"
	default:
		return ""
	}
}
