package gen

import (
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider"
)

// functions writes one for each that the provider defines, whichever types are generated.
func (p *printer) functions(providerType string, schema *provider.Schema) error {
	names := namespace{"Provider": true}
	for _, t := range listTypes(providerType, schema) {
		names[t.name] = true
	}
	for _, wire := range plainFirst(slices.Collect(maps.Keys(schema.Functions))) {
		if !hclsyntax.ValidIdentifier(wire) {
			return fmt.Errorf("%q is not a valid name for a function; report it to the provider's authors", wire)
		}
		name := exported(words(wire))
		if names[name] {
			name += "Func"
		}
		p.function(names.claim(name), "provider::"+providerType+"::"+wire, wire, schema.Functions[wire])
	}
	return nil
}

func (p *printer) function(name, inHCL, wire string, f *provider.Function) {
	s, taken := shapes{byKey: map[string]*shape{}}, namespace{"result": true, "infra": true, "arguments": true, "each": true, "any": true, "append": true}
	all := slices.Clone(f.Parameters)
	if f.Variadic != nil {
		all = append(all, *f.Variadic)
	}
	signature := &shape{fields: []field{{name: "Result", goType: s.valueType(f.Result, true)}}}
	for _, parameter := range all {
		own := taken.claim(parameterName(parameter.Name))
		signature.fields = append(signature.fields, field{name: exported([]string{own}), wire: own, goType: s.valueType(parameter.Type, false)})
	}
	l := layOut(name, signature)
	l.isFunction = true

	var generics, parameters, arguments []string
	description := f.Summary + "\n\n" + f.Description
	if strings.HasPrefix(f.Description, strings.TrimSuffix(f.Summary, ".")) {
		description = f.Description
	}
	for i, parameter := range all {
		own := &signature.fields[i+1]
		spelled := l.spell(name, own)
		switch constraint := looseConstraint(parameter.Type); {
		case i == len(f.Parameters):
			spelled = "..." + spelled
		case constraint != "":
			spelled = fmt.Sprint("T", len(generics)+1)
			generics = append(generics, spelled+" "+constraint)
		}
		parameters, arguments = append(parameters, own.wire+" "+spelled), append(arguments, own.wire)
		if parameter.Description != "" {
			description += "\n\n" + own.wire + ": " + parameter.Description
		}
	}

	p.WriteByte('\n')
	p.doc(name+" calls the function "+inHCL+".", description, f.Deprecation != "")
	if p.WriteString("func " + name); generics != nil {
		p.WriteString("[" + strings.Join(generics, ", ") + "]")
	}
	result, passed := l.spell(name, &signature.fields[0]), strings.Join(arguments, ", ")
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
	switch {
	case t == cty.String:
		return "infra.Text"
	case t == cty.Number:
		return "infra.Numeric"
	default:
		return ""
	}
}

func parameterName(wire string) string {
	parts := words(wire)
	if len(parts) == 0 {
		return "value"
	}
	name := strings.ToLower(parts[0])
	if len(parts) > 1 {
		name += exported(parts[1:])
	}
	if !token.IsIdentifier(name) || !unicode.IsLower([]rune(name)[0]) {
		return "the" + exported(parts)
	}
	return name
}
