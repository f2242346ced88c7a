package synthtest

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/suggest"
)

// IsSet reports whether a field was given anything.
func IsSet(v infra.Value) bool { return govalue.Of(v) != expr.Null }

// Value works out an Output from the program's literals, its variables (see
// [Vars]), the arguments of its resources, and what is [Given]. It ends the test if that is not enough.
func Value[T infra.Scalar](g *Graph, output infra.Output[T]) (result T) {
	g.t.Helper()
	wanted, _ := gocty.ImpliedType(result)
	value, err := convert.Convert(g.known(output, cty.Value.IsKnown), wanted)
	if err == nil {
		err = gocty.FromCtyValue(value, &result)
	}
	if err != nil {
		g.fail("the value is not a %T: %v", result, err)
		g.t.FailNow()
	}
	return result
}

// Output returns an output of the program, such as "vpc_id", or of one instance of
// a module in HCL, such as "module.vpc.vpc_id". It ends the test if there is none.
func Output[V infra.Value](g *Graph, name string) (output V) {
	g.t.Helper()
	outputs := g.outputs()
	if outputs[name] == nil {
		names := slices.Sorted(maps.Keys(outputs))
		g.fail("there is no output %s. %s\nThe program has:%s", name, suggest.DidYouMean(name, slices.Values(names)), list(names))
		g.t.FailNow()
	}
	govalue.FillAsWritten(&output, outputs[name])
	return output
}

func (g *Graph) outputs() map[string]expr.Expr {
	outputs := map[string]expr.Expr{}
	for _, output := range g.config.Outputs {
		outputs[output.Name] = output.Value
	}
	for _, m := range g.config.Modules[1:] {
		instances, _ := g.moduleInstances(m)
		for _, instance := range instances {
			for _, result := range m.Results {
				keyed := result.Addr
				keyed.Module = addrs.Call(instance.Resource.Module)
				outputs[instance.String()+"."+keyed.Name] = &expr.Named{Value: keyed}
			}
		}
	}
	return outputs
}

// Items returns the elements of a list, whose length must be known as for [Value].
func Items[E any](g *Graph, list infra.List[E]) []E {
	g.t.Helper()
	e := govalue.Of(list)
	if written, ok := e.(*expr.Tuple); ok && len(written.Items) == 0 || e == expr.Null {
		return nil
	}
	items := make([]E, g.known(list, hasLength).LengthInt())
	for i := range items {
		govalue.FillAsWritten(&items[i], govalue.At(govalue.TypeFor[E]().Ordered(e), govalue.Scalar(i)))
	}
	return items
}

// Entries returns the elements of a map, whose keys must be known as for [Value].
func Entries[E any](g *Graph, m infra.Map[E]) map[string]E {
	g.t.Helper()
	if !IsSet(m) {
		return nil
	}
	entries := map[string]E{}
	for key := range g.known(m, hasLength).Elements() {
		var element E
		govalue.FillAsWritten(&element, govalue.Get(govalue.Of(m), govalue.Text(key.AsString())))
		entries[key.AsString()] = element
	}
	return entries
}

func hasLength(v cty.Value) bool {
	return v.IsKnown() && v.CanIterateElements() && v.Length().IsKnown()
}

const supply = "Supply what is missing with synthtest.Given or synthtest.Vars."

func (g *Graph) known(v infra.Value, enough func(cty.Value) bool) cty.Value {
	g.t.Helper()
	w, advice := g.exact, supply+" For a string, synthtest.Placeholders may do."
	value, problems := w.value(v)
	if g.scenario.Placeholders && problems == nil && !value.IsNull() && !enough(value) {
		w, advice = g.guessed(), supply
		value, problems = w.value(v)
	}
	switch {
	case problems.HasErrors():
		g.fail("the value cannot be worked out: %v", problems)
	case value.IsNull():
		g.fail("the value is unset")
	case !enough(value):
		g.fail("the value needs a provider, a value for a variable, or an instance key in the address. It refers to:%s\n%s%s",
			list(References(v)), advice, w.hint())
	default:
		return value
	}
	g.t.FailNow()
	return value
}

func (w *walk) value(v infra.Value) (cty.Value, diag.List) {
	value, problems := w.evaluator.Scope(&writtenValues{w.Table, w.graph.config}).Value(govalue.Of(v))
	value, _ = value.UnmarkDeep()
	return value, problems
}

// hint tells of what is unknown because it has failed.
func (w *walk) hint() string {
	if err := w.failures.Sorted().Err(); err != nil {
		return "\nIt may also rest on one of these:\n" + err.Error()
	}
	return ""
}

// References lists, in order, the variables and attributes that a value is made
// from, such as "var.region" and "module.network.aws_vpc.this.id". It sees through locals.
func References(v infra.Value) []string {
	var found []string
	queued := map[expr.Expr]bool{}
	for queue := []expr.Expr{govalue.Of(v)}; len(queue) > 0; queue = queue[1:] {
		expr.Walk(queue[0], func(e expr.Expr) bool {
			text := spell(e)
			if text != "" {
				found = append(found, text)
			} else if local, ok := e.(*expr.Named); ok && local.Definition != nil && !queued[*local.Definition.Expr] {
				queued[*local.Definition.Expr], queue = true, append(queue, *local.Definition.Expr)
			}
			return text == ""
		})
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// spell gives the text of a plain reference, and otherwise "".
func spell(e expr.Expr) string {
	var of expr.Expr
	var step string
	switch e := e.(type) {
	case *expr.Ref:
		return e.Resource.String()
	case *expr.Var:
		return "var." + e.Name
	case *expr.ModuleRef:
		return string(e.Module)
	case *expr.Named:
		if e.Value.Kind == addrs.Result {
			return string(e.Value.Module) + e.Key.String() + "." + e.Value.Name
		}
	case *expr.Attr:
		of, step = e.X, "."+e.Name
	case *expr.Splat:
		of, step = e.X, "[*]"
		for _, name := range e.Names {
			step += "." + name
		}
	case *expr.Index:
		if literal, ok := e.Key.(*expr.Literal); ok {
			key, _ := addrs.KeyOf(literal.Value)
			of, step = e.X, key.String()
		}
	}
	if of != nil {
		if start := spell(of); start != "" {
			return start + step
		}
	}
	return ""
}
