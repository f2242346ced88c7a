// Package infer finds the types of loaded expressions from their trees and the providers' schemas.
// Evaluating them with unknowns would not do, since try gives an unknown of no type.
package infer

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// Schemas holds those that are at hand. What comes from another provider is Any.
type Schemas map[addrs.Source]*provider.Schema

// Types answers questions about one linked program that has no cycle. It is not for concurrent use.
type Types struct {
	config  *program.Config
	schemas Schemas
	// top is the module whose variables count as the inputs, whatever it is given.
	top       *program.Module
	exprs     map[expr.Expr]Type
	values    map[*program.Value]Type
	resources map[*schema.Block]Type
}

// New does no work yet.
func New(c *program.Config, top *program.Module, schemas Schemas) *Types {
	return &Types{c, schemas, top, map[expr.Expr]Type{}, map[*program.Value]Type{}, map[*schema.Block]Type{}}
}

// Value is the type of a local, or of a module's variable or output.
func (ts *Types) Value(v *program.Value) Type {
	t, known := ts.values[v]
	if known {
		return t
	}
	switch {
	case v.Variable == nil:
		t = ts.Of(v.Expr, nil).marked(v.Sensitive)
	case v.Module == ts.top:
		t = declared(v.Variable.Type, Place(v.Addr.Name)).marked(v.Variable.Sensitive)
	default:
		given := ts.Of(v.Expr, v.Module.ForEach)
		if v.Expr == nil || v.Variable.NotNull {
			given = either(given, ts.Of(v.Variable.Default, nil))
		}
		t = converted(given, Declared(v.Variable.Type)).marked(v.Variable.Sensitive)
	}
	ts.values[v] = t
	return t
}

// Of is the type of an expression, which may be nil, in a block with the given for_each, which may be nil too.
func (ts *Types) Of(e, forEach expr.Expr) Type {
	t, known := ts.exprs[e]
	if !known && e != nil {
		t = scope{ts, forEach}.infer(e)
		ts.exprs[e] = t
	}
	return t
}

type scope struct {
	*Types
	forEach expr.Expr
}

func (s scope) of(e expr.Expr) Type { return s.Of(e, s.forEach) }

func (s scope) infer(e expr.Expr) Type {
	switch e := e.(type) {
	case *expr.Literal:
		if e.Value.IsNull() && e.Value.Type() == cty.DynamicPseudoType {
			return Type{}
		}
		return Declared(e.Value.Type())
	case *expr.Var:
		return s.variable(e.Name)
	case *expr.Named:
		return s.Value(s.config.ByValue[e.Value])
	case *expr.Ref:
		r := s.config.ByAddr[e.Resource]
		return repeated(s.resource(r), r.Repetition)
	case *expr.ModuleRef:
		m, results := s.config.ByCall[e.Module], map[string]Type{}
		for _, result := range m.Results {
			results[result.Addr.Name] = s.Value(result)
		}
		return repeated(objectOf(results), m.Repetition)
	case *expr.Symbol:
		return s.symbol(e)
	case *expr.Attr:
		return s.of(e.X).member(e.Name)
	case *expr.Index:
		return s.pick(s.of(e.X), e.Key)
	case *expr.Splat:
		each := splatted(s.of(e.X))
		for _, name := range e.Names {
			each = each.member(name)
		}
		return listOf(each)
	case *expr.Each:
		s.exprs[e.Value] = splatted(s.of(e.Over))
		return listOf(s.of(e.Result))
	case *expr.Conditional:
		return either(s.of(e.Then), s.of(e.Else)).marked(s.of(e.If).Sensitive)
	case *expr.Tuple:
		return listOf(s.anyOf(e.Items))
	case *expr.Pairs:
		return mapOf(s.anyOf(e.Values))
	case *expr.Object:
		members := make(map[string]Type, len(e.Items))
		for _, item := range e.Items {
			members[item.Key] = s.of(item.Value)
		}
		return objectOf(members)
	case *expr.For:
		return s.loop(e).marked(s.of(e.Over).Sensitive)
	case *expr.Call:
		return s.call(e)
	default:
		return s.mixed(Type{Kind: operationKind(e)}, e)
	}
}

func operationKind(e expr.Expr) Kind {
	var operator string
	switch e := e.(type) {
	case *expr.Template, *expr.Join, *expr.Context:
		return String
	case *expr.Binary:
		operator = e.Op
	case *expr.Unary:
		operator = e.Op
	default:
		return Any
	}
	if expr.IsArithmetic(operator) {
		return Number
	}
	return Bool
}

// mixed gives a result the marks of all the operands of e.
func (s scope) mixed(result Type, e expr.Expr) Type {
	expr.Children(e, func(child expr.Expr) { result = result.marked(s.of(child).HoldsSensitive()) })
	return result
}

func (s scope) anyOf(exprs []expr.Expr) (t Type) {
	for _, e := range exprs {
		t = either(t, s.of(e))
	}
	return t
}

func (s scope) variable(name string) Type {
	for _, v := range s.config.Variables {
		if v.Name == name {
			return Declared(v.Type).marked(v.Sensitive)
		}
	}
	return Type{Kind: Any}
}

// block is nil if the resource's schema is not at hand.
func (ts *Types) block(r *program.Resource) *schema.Block {
	all := ts.schemas[r.Provider.Requirement.Source]
	if all == nil {
		return nil
	}
	found, err := all.Catalog(r.Addr.Mode).Lookup(r.Addr.Type)
	if err != nil {
		return nil
	}
	return found.Block
}

func (ts *Types) resource(r *program.Resource) Type {
	block := ts.block(r)
	if block == nil {
		return Type{Kind: Any}
	}
	if _, known := ts.resources[block]; !known {
		ts.resources[block] = ofBlock(block)
	}
	return ts.resources[block]
}

func repeated(instance Type, r program.Repetition) Type {
	switch r.KeyKind() {
	case addrs.IntKeyKind:
		return listOf(instance)
	case addrs.StringKeyKind:
		return mapOf(instance)
	default:
		return instance
	}
}

func (s scope) symbol(e *expr.Symbol) Type {
	switch e.Role {
	case expr.EachKey:
		return Type{Kind: String}
	case expr.CountIndex:
		return Type{Kind: Number}
	case expr.EachValue:
		return s.Of(s.forEach, nil).element()
	case expr.LoopValue:
		return s.of(e.Of).element()
	case expr.LoopKey:
		switch over := s.of(e.Of); {
		case over.isKeyed():
			return Type{Kind: String}
		case over.MayBeSet:
			return over.element()
		case over.Kind == List:
			return Type{Kind: Number}
		}
	}
	return Type{Kind: Any}
}

func (s scope) pick(collection Type, key expr.Expr) Type {
	if literal, ok := key.(*expr.Literal); ok && literal.Value.Type() == cty.String && !literal.Value.IsNull() {
		return collection.member(literal.Value.AsString())
	}
	return collection.element().marked(s.of(key).Sensitive)
}

// splatted is the element of x[*], which wraps what is not a list.
func splatted(x Type) Type {
	if x.Kind == List {
		return x.element()
	}
	return x
}

func (s scope) loop(e *expr.For) Type {
	switch result := s.of(e.Result); {
	case e.ResultKey == nil:
		return listOf(result)
	case e.Group:
		return mapOf(listOf(result))
	default:
		return mapOf(result)
	}
}
