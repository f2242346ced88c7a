package convert

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/program"
)

// signature is that of a module's package. A type is nil if the module has no use for it.
type signature struct{ inputs, outputs *goType }

// moduleCall writes a module block. The type is nil if the call has no result.
func (p *printer) moduleCall(m *program.Module) code {
	if m.Enabled != nil {
		return p.refuse("Go has no lifecycle.enabled")
	}
	called := p.directoryOf(m)
	types := p.signatures[called]
	p.forEach = m.ForEach
	using, fields := p.passedProviders(called)
	options := slices.Concat(using, p.dependsOn(m.DependsOn))
	inputs := func() []code { return []code{{text: p.inputs(m, types.inputs, fields), t: types.inputs}} }
	name := strconv.Quote(m.Name)
	if !m.Repeats() {
		if called.kept != "" {
			return code{text: declaration(called.name+".New", []string{"s", name, inputs()[0].text}, options), t: types.outputs}
		}
		return code{text: p.goCall(called, declaration("s.Module", []string{name}, options), inputs), t: types.outputs}
	}
	over, parameters := p.repetition(m.Repetition)
	function := map[bool]string{true: "Count", false: "ForEach"}[m.Count != nil]
	if called.kept != "" {
		callback, _ := p.callback(parameters, inputs)
		return code{text: declaration(called.name+"."+function, []string{"s", name, over, callback}, options), t: instances(types.outputs, m.Repetition)}
	}
	// The arguments may need the parent's scope, so the module's has another name.
	scope := parameter{m, "instance", &goType{kind: pointerKind, element: &goType{kind: structKind, structure: &structure{pkg: "infra", name: "Scope", identity: m}}}}
	result := or(types.outputs, &goType{kind: structKind, structure: &structure{pkg: p.name, name: "struct{}", identity: m, fields: func() []field { return nil }}})
	callback, _ := p.callback(append([]parameter{scope}, parameters...), func() []code {
		return []code{{text: p.goCall(called, p.symbols[m].text, inputs), t: result}}
	})
	if types.outputs == nil {
		head, call, _ := strings.Cut(strings.TrimSuffix(callback, "}"), "return ")
		callback = strings.TrimSpace(head) + "\n" + strings.TrimSpace(call) + "\nreturn struct{}{}\n}"
	}
	return code{text: declaration("infra."+function+"Module", []string{"s", name, over, callback}, options), t: instances(result, m.Repetition)}
}

func (p *printer) goCall(called *directory, scope string, inputs func() []code) string {
	if p.signatures[called].inputs == nil {
		return called.name + ".New(" + scope + ")"
	}
	return called.name + ".New(" + scope + ", " + inputs()[0].text + ")"
}

// passedProviders writes the option for the default configurations of a module, and the fields for its others.
func (p *printer) passedProviders(called *directory) (options, fields []string) {
	var using []string
	passed := p.unit.providers()
	for _, inner := range slices.Sorted(maps.Keys(passed)) {
		switch outer := passed[inner]; {
		case slices.Contains(called.source().Aliases, inner):
			fields = append(fields, providerField(inner)+": "+p.providerHandle(outer))
		case strings.Contains(inner, "."):
			p.refuse("the module does not list the provider %s in its configuration_aliases", inner)
		case strings.Contains(outer, "."):
			using = append(using, p.providerHandle(outer))
		}
	}
	if using != nil {
		options = []string{apply("infra.Using", using...)}
	}
	return options, fields
}

func (p *printer) inputs(m *program.Module, t *goType, providers []string) string {
	var entries []entry
	for _, input := range inputsOf(p.original.Config, m) {
		v := input.Variable
		if input.Expr == nil || proof.IsNull(input.Expr) && proof.IsNull(v.Default) {
			continue
		}
		f, _ := t.field(v.Name)
		entries = append(entries, entry{input.Pos, func() string {
			value := p.argument(v.Name, input.Expr, f.t, proof.Converted(v.Type)).text
			return p.around(input.Pos, false) + f.name + ": " + value
		}})
	}
	return structLiteral(p.spell(t), append(providers, inOrder(entries)...))
}
