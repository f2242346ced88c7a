package synthtest

import (
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/internal/scenario"
)

// walk works out all that the program and the test say, in the order of the graph.
type walk struct {
	*values.Table
	graph     *Graph
	evaluator *eval.Evaluator
	// placeholders makes strings of the strings that would be unknown.
	placeholders bool
	// refusals are the inputs and conditions that would stop a plan, and warnings the checks that fail.
	refusals, warnings diag.List
	// failures are other errors. They may come from what a test lacks, such as a schema or a file, so they only make values unknown.
	failures diag.List
}

func (g *Graph) walk(placeholders bool) *walk {
	variables := map[string]cty.Value{}
	w := &walk{Table: values.New(g.config, variables), graph: g, evaluator: eval.New(""), placeholders: placeholders}
	for _, v := range g.config.Variables {
		variables[v.Name] = w.variable(v)
	}
	for _, node := range g.config.Nodes {
		switch scope := w.evaluator.Scope(w.Table); {
		case node.Computed():
			w.settle(node)
		case node.Variable != nil:
			_, problems := scope.Check(node.Variable.Validations)
			w.refusals = append(w.refusals, problems.At(node.Pos, node.ID)...)
		case node.Resource != nil:
			w.resource(node.Resource)
		case node.Output != nil:
			_, problems := scope.Check(node.Output.Preconditions)
			_, more := scope.Value(node.Output.Value)
			w.note(slices.Concat(problems, more).At(node.Pos, node.ID)...)
		case node.Check != nil:
			w.check(scope, node.Check)
		}
	}
	return w
}

func (w *walk) variable(v *program.Variable) cty.Value {
	var value cty.Value
	var problems diag.List
	if given, ok := w.graph.scenario.Vars[v.Name]; ok {
		value, problems = scenario.Constant(given)
	} else if v.Default == nil {
		return w.unset(v.Type, "var."+v.Name)
	}
	if problems == nil {
		value, problems = w.evaluator.Scope(eval.Unknowns{}).Variable(v, value)
	}
	w.refusals = append(w.refusals, problems.At(v.Pos, "var."+v.Name)...)
	return values.AsStored(value)
}

func (w *walk) settle(node *program.Node) {
	for _, problem := range w.Settle(w.evaluator, node) {
		if node.Value != nil && node.Value.Variable != nil && problem.Pos == node.Value.Variable.Pos {
			w.refusals = append(w.refusals, problem)
		} else {
			w.note(problem)
		}
	}
}

func (w *walk) note(problems ...diag.Diagnostic) {
	for _, problem := range problems {
		switch {
		case !eval.IsViolation(problem):
			w.failures = append(w.failures, problem)
		case problem.Severity == diag.Warning:
			w.warnings = append(w.warnings, problem)
		default:
			w.refusals = append(w.refusals, problem)
		}
	}
}

func (w *walk) check(outside eval.Scope, c *program.Check) {
	modules, _ := w.Modules(c.Module)
	for _, m := range modules {
		_, problems := outside.In(m).Check(c.Asserts)
		w.note(c.Failures(problems, m.Resolve(c.Module.Addr))...)
	}
}

func (w *walk) resource(r *program.Resource) {
	bindings := w.graph.facts.Bindings(r.Addr)
	if written := w.graph.written(r); written != nil {
		bindings = reflect.TypeOf(written)
	}
	expanded, known, problems := w.Expand(w.evaluator, r)
	w.note(problems...)
	instances := values.NewInstances(expanded)
	instances.Partial = !known
	if w.Set(r, instances); len(expanded) == 0 {
		return
	}
	body, t := govalue.BodyObject(r.Body, bindings), w.graph.objectType(r, bindings)
	for i, instance := range expanded {
		addr := instance.Of(r)
		written, problems := piecemeal(instance.Scope, body)
		instances.Values[i] = w.complete(scenario.Overlay(written, w.graph.facts.Of(addr)), t, addr.String())
		_, before := instance.Scope.Check(r.Lifecycle.Preconditions)
		_, after := instance.Scope.Self(instances.Values[i]).Check(r.Lifecycle.Postconditions)
		if problems = slices.Concat(problems, before, after); r.Scoped {
			problems = problems.AsWarnings()
		}
		w.note(problems.At(r.Pos, addr.String())...)
	}
}

// piecemeal evaluates a body so that a part which fails leaves the others known.
func piecemeal(scope eval.Scope, e expr.Expr) (_ cty.Value, problems diag.List) {
	part := func(e expr.Expr) cty.Value {
		value, more := piecemeal(scope, e)
		problems = append(problems, more...)
		return value
	}
	switch e := e.(type) {
	case *expr.Object:
		members := make(map[string]cty.Value, len(e.Items))
		for _, item := range e.Items {
			members[item.Key] = part(item.Value)
		}
		return cty.ObjectVal(members), problems
	case *expr.Tuple:
		items := make([]cty.Value, len(e.Items))
		for i, item := range e.Items {
			items[i] = part(item)
		}
		return cty.TupleVal(items), problems
	default:
		return scope.Value(e)
	}
}
