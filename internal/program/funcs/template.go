package funcs

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/suggest"
)

// Template is a text in HCL's template syntax. Its errors are a diag.Diagnostic that names the line.
type Template struct {
	path   string
	syntax hclsyntax.Expression
	// Calls lists the functions that it calls.
	Calls []string
}

// ParseTemplate reads a template whose values will have the given names. The path is empty if it comes from no file.
func ParseTemplate(path, text string, names []string) (*Template, error) {
	for _, name := range names {
		if !hclsyntax.ValidIdentifier(name) {
			return nil, diag.Errorf(diag.Pos{}, "%q cannot be the name of a template's value", name).
				Mend("Start with a letter or an underscore, and go on with letters, digits, underscores and hyphens.")
		}
	}
	syntax, problems := hclsyntax.ParseTemplate([]byte(text), path, hcl.InitialPos)
	t := &Template{path: path, syntax: syntax}
	if problems.HasErrors() {
		return nil, t.failure(problems[0])
	}
	for _, reference := range syntax.Variables() {
		if name := reference.RootName(); !slices.Contains(names, name) {
			mend := suggest.DidYouMean(name, slices.Values(names))
			if mend == "" {
				mend = fmt.Sprintf("Pass one, or write $${%s} for the text ${%[1]s}.", name)
			}
			return nil, t.errorf(new(reference.SourceRange()), "there is no value called %q", name).Mend("%s", mend)
		}
	}
	var err error
	_ = hclsyntax.VisitAll(syntax, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			t.Calls = append(t.Calls, node.Name)
		case *hclsyntax.LiteralValueExpr:
			err = errors.Join(err, CheckNumber(node.Val))
		}
		return nil
	})
	return t, err
}

// IsText tells whether the result is sure to be a string. One lone ${...} gives its value as it is.
func (t *Template) IsText() bool {
	_, lone := t.syntax.(*hclsyntax.TemplateWrapExpr)
	return !lone
}

func (t *Template) errorf(at *hcl.Range, format string, args ...any) diag.Diagnostic {
	line := 1
	if at != nil {
		line = at.Start.Line
	}
	place := fmt.Sprintf("%s:%d", t.path, line)
	if t.path == "" {
		place = fmt.Sprintf("line %d of the template", line)
	}
	return diag.Errorf(diag.Pos{}, "%s: %s", place, fmt.Sprintf(format, args...))
}

func (t *Template) failure(raised *hcl.Diagnostic) diag.Diagnostic {
	return t.errorf(raised.Subject, "%s", strings.ToLower(raised.Summary[:1])+raised.Summary[1:]).Mend("%s", raised.Detail)
}

// rendering is shared by a template and those that it calls.
type rendering struct {
	depth   int
	refusal error
}

// render withholds the details of a failure if the values may be secret.
func (t *Template) render(r Run, values map[string]cty.Value, secret bool) (cty.Value, error) {
	if r.rendering == nil {
		r.rendering = &rendering{}
	}
	nested := r.rendering
	if nested.depth > maxTemplateDepth {
		nested.refusal = refuse("End the recursion with a condition.", "templates call templates more than %d levels deep", maxTemplateDepth)
	}
	if nested.refusal != nil {
		return cty.NilVal, nested.refusal
	}
	context := r.Context(t.Calls...).NewChild()
	context.Variables = values
	nested.depth++
	result, problems := t.syntax.Value(context)
	nested.depth--
	if nested.refusal != nil {
		return cty.NilVal, nested.refusal
	}
	if !problems.HasErrors() {
		return result, nil
	}
	if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](problems[0]); ok {
		if refusal, ok := errors.AsType[Refusal](call.FunctionCallError()); ok {
			return cty.NilVal, Refusal{t.errorf(problems[0].Subject, "%s", refusal.Summary).Mend("%s", refusal.Detail)}
		}
	}
	failure := t.failure(problems[0])
	if secret {
		failure.Detail = Withheld
	}
	return cty.NilVal, failure
}

// Withheld stands for the details of a failure that could quote a secret.
const Withheld = "The details are withheld because a sensitive value is involved."

// templating defines a function of a template and its values. With spreadMarks, any secret among them marks the whole result.
func templating(r Run, first string, spreadMarks bool, load func(string) (path, text string, err error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{
			{Name: first, Type: cty.String, AllowMarked: true, AllowUnknown: true},
			{Name: "vars", Type: cty.DynamicPseudoType, AllowMarked: true, AllowUnknown: true, AllowDynamicType: true},
		},
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			source, sourceMarks := args[0].Unmark()
			values, valueMarks := args[1].Unmark()
			if spreadMarks {
				values, valueMarks = args[1].UnmarkDeep()
			}
			if !source.IsKnown() || !values.IsKnown() {
				return cty.DynamicVal.WithMarks(sourceMarks, valueMarks), nil
			}
			if !values.Type().IsMapType() && !values.Type().IsObjectType() {
				return cty.NilVal, function.NewArgErrorf(1, "a map is required")
			}
			path, text, err := load(source.AsString())
			if err != nil {
				return cty.NilVal, function.NewArgError(0, err)
			}
			named := values.AsValueMap()
			var result cty.Value
			t, err := ParseTemplate(path, text, slices.Sorted(maps.Keys(named)))
			if err == nil {
				result, err = t.render(r, named, args[1].ContainsMarked())
			}
			if problem, ok := errors.AsType[diag.Diagnostic](err); ok && (args[0].IsMarked() || args[1].IsMarked()) {
				// The template's text or the names are secret. Only a Diagnostic is shown as it is.
				err = errors.New(problem.Error())
			}
			if err != nil {
				return cty.NilVal, err
			}
			return result.WithMarks(sourceMarks, valueMarks), nil
		},
	})
}

func templateString(r Run) function.Function {
	return templating(r, "data", false, func(text string) (string, string, error) { return "", text, nil })
}

func templateFile(r Run) function.Function {
	return templating(r, "path", true, func(path string) (string, string, error) {
		text, err := directory(r.Dir).text(path)
		return path, text, err
	})
}
