package convert

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/frontend/golang/flow"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// fate tells where a literal ends up.
type fate uint8

const (
	inSecret fate = 1 << iota
	// isSecret is for one that is all of a secret text, and not only a part.
	isSecret
	// nearSecret is for one in a value of which only some parts may be secret.
	nearSecret
	inOpen
	// surelyInOpen is for one that no condition keeps from the open.
	surelyInOpen
)

// tracer follows values back from where they end up to the literals that they are made from.
type tracer struct {
	*program.Config
	// defaults holds those of the variables, as trees.
	defaults map[*program.Variable]expr.Expr
	fates    map[expr.Expr]fate
	seen     map[traced]bool
}

type traced struct {
	e    expr.Expr
	part string
	fate fate
}

func (t *tracer) trace(e expr.Expr, part flow.Part, f fate) {
	key := traced{e, part.Key(), f}
	if e == nil || t.seen[key] {
		return
	}
	t.seen[key] = true
	switch e := e.(type) {
	case *expr.Literal:
		t.fates[e] |= f
	case *expr.Var:
		t.variable(find(t.Variables, func(v *program.Variable) bool { return v.Name == e.Name }), nil, part, f)
	case *expr.Named:
		if v := t.ByValue[e.Value]; v.Variable != nil {
			t.variable(v.Variable, v.Expr, part, f)
		} else if !v.Sensitive || f&inOpen == 0 {
			t.trace(v.Expr, part, f)
		}
	case *expr.ModuleRef:
		m := t.ByCall[e.Module]
		if m.Repeats() {
			part = part.OfElement()
		}
		for _, result := range m.Results {
			if inner, ok := part.OfMember(result.Addr.Name); ok {
				t.trace(result.Expr, inner, f)
			}
		}
	case *expr.Symbol:
		if e.Role == expr.EachValue || e.Role == expr.LoopValue {
			t.trace(e.Of, part.Within(flow.AnyElement), f)
		}
	default:
		t.operation(e, part, f)
	}
}

func (t *tracer) variable(v *program.Variable, given expr.Expr, part flow.Part, f fate) {
	if !v.Hidden() || f&inOpen == 0 {
		t.trace(given, part, f)
		t.trace(t.defaults[v], part, f)
	}
}

func (t *tracer) operation(e expr.Expr, part flow.Part, f fate) {
	// glue holds the operands that only join the others, or say how to.
	var glue []expr.Expr
	switch e := e.(type) {
	case *expr.Conditional:
		f &^= surelyInOpen
	case *expr.Template:
		f, glue = f&^isSecret, besideSecret(e.Parts)
	case *expr.Binary, *expr.Unary:
		return
	case *expr.Call:
		switch function := funcs.Named(e.Name); {
		case e.Name == "sensitive" && f&inOpen != 0:
			return
		case function.ReadsMachine:
			t.trace(at(e.Args, 0), nil, inOpen|surelyInOpen)
			f, glue = f&^isSecret, e.Args[:min(1, len(e.Args))]
		case e.Name == "format":
			f, glue = f&^isSecret, besideSecret(e.Args)
		case function.Flow(0) != funcs.Mixes:
		case slices.ContainsFunc(e.Args, func(arg expr.Expr) bool { return !proof.Constant(arg) }):
			f, glue = f&^isSecret, literalsIn(e.Args)
		default:
			f &^= isSecret
		}
	}
	flow.Trace(e, part, func(child expr.Expr, part flow.Part, how flow.Influence) expr.Expr {
		text, _ := proof.TextOf(child)
		if how != flow.Steers && (f&inOpen != 0 || !slices.Contains(glue, child) || assignsSecret.MatchString(text)) {
			t.trace(child, part, f)
		}
		return child
	})
}

// besideSecret lists the literals of a text whose secret is in another of its parts.
func besideSecret(parts []expr.Expr) []expr.Expr {
	literals := literalsIn(parts)
	if slices.ContainsFunc(parts, func(part expr.Expr) bool {
		return !slices.Contains(literals, part) && proof.SoundsSecret(new(proof.Speller).Spell(part))
	}) {
		return literals
	}
	return nil
}

func literalsIn(exprs []expr.Expr) []expr.Expr {
	return slices.DeleteFunc(slices.Clone(exprs), func(e expr.Expr) bool {
		_, literal := e.(*expr.Literal)
		return !literal
	})
}

// traceMarked starts at a value that is called sensitive. If it reads a resource or a secret variable, that is the likely reason.
func (t *tracer) traceMarked(e expr.Expr) {
	seen := map[expr.Expr]bool{}
	var explains func(e expr.Expr) bool
	explains = func(e expr.Expr) bool {
		if seen[e] {
			return false
		}
		switch seen[e] = true; e := e.(type) {
		case *expr.Ref, *expr.ModuleRef:
			return true
		case *expr.Var:
			return slices.ContainsFunc(t.Variables, func(v *program.Variable) bool { return v.Name == e.Name && v.Hidden() })
		case *expr.Named:
			v := t.ByValue[e.Value]
			return v.Variable != nil && v.Variable.Hidden() || proof.Contains(v.Expr, explains)
		default:
			return false
		}
	}
	t.trace(e, nil, map[bool]fate{true: nearSecret, false: inSecret | isSecret}[proof.Contains(e, explains)])
}

// traceAll starts at each place that takes a value. It returns the names of each node's secret arguments.
func (t *tracer) traceAll(schemas proof.Schemas) map[*program.Node][]string {
	secretArguments := map[*program.Node][]string{}
	var inBody func(n *program.Node, body expr.Body, block *proof.Block)
	inBody = func(n *program.Node, body expr.Body, block *proof.Block) {
		if block == nil {
			block = &proof.Block{}
		}
		for _, argument := range body.Arguments {
			switch attribute := block.Attributes[argument.Name]; {
			case !attribute.Secret:
				t.trace(argument.Value, nil, inOpen|surelyInOpen)
			case ofScalars(attribute.Type) || attribute.Type == cty.DynamicPseudoType:
				secretArguments[n] = append(secretArguments[n], argument.Name)
				t.trace(argument.Value, nil, inSecret|isSecret)
			default:
				t.trace(argument.Value, nil, nearSecret)
			}
		}
		for _, nested := range body.Blocks {
			inBody(n, nested.Body, block.Blocks[nested.Name])
		}
	}
	keys := func(r program.Repetition) {
		t.trace(at(argumentsOf(r.ForEach, "toset", 1), 0), nil, inOpen|surelyInOpen)
	}
	for _, r := range t.Resources {
		block := schemas[proof.KeyOf(r)]
		inBody(r.Node, block.Resolve(r.Body), block)
		keys(r.Repetition)
	}
	for _, m := range t.Modules {
		keys(m.Repetition)
	}
	for _, p := range t.Providers {
		block := schemas[proof.ProviderKey(p.Requirement)]
		inBody(p.Node, block.Resolve(p.Body), block)
	}
	for _, v := range t.Variables {
		if v.Hidden() {
			t.trace(t.defaults[v], nil, inSecret|isSecret)
		}
	}
	for _, v := range t.Values {
		if v.Variable != nil && v.Variable.Hidden() {
			t.variable(v.Variable, v.Expr, nil, inSecret|isSecret)
		} else if v.Sensitive {
			t.traceMarked(v.Expr)
		}
	}
	for _, o := range t.Outputs {
		if o.Sensitive {
			t.traceMarked(o.Value)
		} else {
			t.trace(o.Value, nil, inOpen|surelyInOpen)
		}
	}
	return secretArguments
}

// exposed finds the named values that reach any but a secret place. To mark a part of one could change a plan, or fail it.
func exposed(c *program.Config, secretArguments map[*program.Node][]string) map[*program.Node]bool {
	found := map[*program.Node]bool{}
	var expose func(n *program.Node)
	expose = func(n *program.Node) {
		for _, edge := range n.Edges {
			to := edge.To
			passes := to.Kind == program.ModuleEndNode || to.Value != nil && !to.Value.Sensitive && (to.Value.Variable == nil || !to.Value.Variable.Sensitive)
			if passes && !found[to] && edge.Attribute != "depends_on" && !slices.Contains(secretArguments[n], lastOf(edge.Attribute)) {
				found[to] = true
				expose(to)
			}
		}
	}
	for _, n := range c.Nodes {
		if n.Value == nil && n.Kind != program.ModuleEndNode && (n.Output == nil || !n.Output.Sensitive) {
			expose(n)
		}
	}
	return found
}
