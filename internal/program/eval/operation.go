package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

var (
	binaryOperators = map[string]*hclsyntax.Operation{
		"+": hclsyntax.OpAdd, "-": hclsyntax.OpSubtract, "*": hclsyntax.OpMultiply,
		"/": hclsyntax.OpDivide, "%": hclsyntax.OpModulo,
		"==": hclsyntax.OpEqual, "!=": hclsyntax.OpNotEqual,
		"<": hclsyntax.OpLessThan, "<=": hclsyntax.OpLessThanOrEqual,
		">": hclsyntax.OpGreaterThan, ">=": hclsyntax.OpGreaterThanOrEqual,
		"&&": hclsyntax.OpLogicalAnd, "||": hclsyntax.OpLogicalOr,
	}
	unaryOperators = map[string]*hclsyntax.Operation{"!": hclsyntax.OpLogicalNot, "-": hclsyntax.OpNegate}
)

// operation has HCL evaluate one node, so that conversions, unknowns and marks
// are exactly HCL's. The node's children call back into the evaluation.
type operation struct {
	ev    *evaluation
	frame *frame
	// seen holds the operands' values, to tell whether a failure could quote a secret.
	seen []cty.Value
	// refusals holds the failures of operands that try and can must pass on.
	refusals hcl.Diagnostics
}

// operand is a child of an operation. The embedded node only makes it an HCL expression.
type operand struct {
	hclsyntax.LiteralValueExpr
	operation *operation
	expr      expr.Expr
	// loop is set on the operands that a For evaluates for each element.
	loop *expr.Loop
	// element is set as well on the result of an Each.
	element *hclsyntax.AnonSymbolExpr
	// adjust, unless nil, has the last word on a value that was worked out without failure.
	adjust func(cty.Value) (cty.Value, hcl.Diagnostics)
}

func (o *operand) Value(context *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	op, f := o.operation, o.operation.frame
	if o.loop != nil {
		over := op.seen[0] // HCL evaluates the collection first.
		key, element := context.Variables["key"], context.Variables["value"]
		if o.element != nil {
			element, _ = o.element.Value(context)
		}
		f = f.bind(o.loop, over, key, element)
	}
	value, failures := op.ev.value(o.expr, f)
	op.seen = append(op.seen, value)
	if slices.ContainsFunc(failures, isRefusal) {
		op.refusals = failures
	}
	if o.adjust != nil && len(failures) == 0 {
		return o.adjust(value)
	}
	return value, failures
}

func (op *operation) operand(e expr.Expr) hclsyntax.Expression { return op.looped(e, nil) }

func (op *operation) looped(e expr.Expr, loop *expr.Loop) hclsyntax.Expression {
	if e == nil {
		return nil
	}
	return &operand{operation: op, expr: e, loop: loop}
}

// parts are the operands of a template, which stop it before it grows past the limit.
func (op *operation) parts(list []expr.Expr) []hclsyntax.Expression {
	size := 0
	measure := func(part cty.Value) (cty.Value, hcl.Diagnostics) {
		size += textLength(part)
		if err := funcs.CheckText(size); err != nil {
			return cty.UnknownVal(cty.String), refuse(err)
		}
		return part, nil
	}
	operands := make([]hclsyntax.Expression, len(list))
	for i, e := range list {
		operands[i] = &operand{operation: op, expr: e, adjust: measure}
	}
	return operands
}

func (op *operation) run(e expr.Expr) (cty.Value, hcl.Diagnostics) {
	var (
		value    cty.Value
		failures hcl.Diagnostics
		pos      diag.Pos
		function string
	)
	if call, ok := e.(*expr.Call); ok {
		pos, function = call.Pos, call.Name
		value, failures = op.call(call)
	} else {
		var node hclsyntax.Expression
		node, pos = op.lower(e)
		value, failures = node.Value(nothing)
	}
	if len(failures) == 0 {
		err := funcs.CheckNumber(value)
		if err == nil {
			return value, nil
		}
		value, failures = cty.UnknownVal(cty.Number), refuse(err)
	}
	return value, adopt(failures, pos, function, op.frame.hidden() || slices.ContainsFunc(op.seen, cty.Value.ContainsMarked))
}

// nothing is the context of the operations that call no function.
var nothing = &hcl.EvalContext{}

func (op *operation) lower(e expr.Expr) (hclsyntax.Expression, diag.Pos) {
	switch e := e.(type) {
	case *expr.Template:
		return &hclsyntax.TemplateExpr{Parts: op.parts(e.Parts)}, e.Pos
	case *expr.Conditional:
		return &hclsyntax.ConditionalExpr{Condition: op.operand(e.If), TrueResult: op.operand(e.Then), FalseResult: op.operand(e.Else)}, e.Pos
	case *expr.Binary:
		return &hclsyntax.BinaryOpExpr{Op: binaryOperators[e.Op], LHS: op.operand(e.X), RHS: op.operand(e.Y)}, e.Pos
	case *expr.Unary:
		return &hclsyntax.UnaryOpExpr{Op: unaryOperators[e.Op], Val: op.operand(e.X)}, e.Pos
	case *expr.For:
		return &hclsyntax.ForExpr{
			KeyVar: "key", ValVar: "value", CollExpr: op.operand(e.Over), Group: e.Group,
			KeyExpr: op.looped(e.ResultKey, &e.Loop), ValExpr: op.looped(e.Result, &e.Loop), CondExpr: op.looped(e.If, &e.Loop),
		}, e.Pos
	case *expr.Pairs:
		return op.pairs(e), e.Pos
	case *expr.Each:
		return op.each(e), e.Pos
	case *expr.Join:
		return op.join(e), e.Pos
	default:
		return op.splat(e.(*expr.Splat)), diag.Pos{}
	}
}

func (op *operation) splat(e *expr.Splat) hclsyntax.Expression {
	item := &hclsyntax.AnonSymbolExpr{}
	steps := make(hcl.Traversal, len(e.Names))
	for i, name := range e.Names {
		steps[i] = hcl.TraverseAttr{Name: name}
	}
	return &hclsyntax.SplatExpr{Source: op.operand(e.X), Item: item, Each: &hclsyntax.RelativeTraversalExpr{Source: item, Traversal: steps}}
}
