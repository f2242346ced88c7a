package proof

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Forms finds those of a configuration's expressions.
type Forms struct {
	config  *program.Config
	schemas Schemas
	known   map[expr.Expr]Form
}

// NewForms does no work yet.
func NewForms(c *program.Config, schemas Schemas) *Forms {
	return &Forms{c, schemas, map[expr.Expr]Form{}}
}

// Of takes nil for what is unknown.
func (fs *Forms) Of(e expr.Expr) Form {
	f, known := fs.known[e]
	if !known && e != nil {
		f = fs.find(e)
		fs.known[e] = f
	}
	return f
}

func (fs *Forms) all(exprs []expr.Expr) []Form {
	forms := make([]Form, len(exprs))
	for i, e := range exprs {
		forms[i] = fs.Of(e)
	}
	return forms
}

func (fs *Forms) find(e expr.Expr) Form {
	switch e := e.(type) {
	case *expr.Literal:
		if e.Value.IsNull() {
			return Form{Kind: nothing}
		}
		return declared(e.Value.Type())
	case *expr.Template, *expr.Join, *expr.Context:
		return Form{Kind: String}
	case *expr.Binary:
		return ofOperator(e.Op)
	case *expr.Unary:
		return ofOperator(e.Op)
	case *expr.Attr:
		return fs.Of(e.X).member(e.Name)
	case *expr.Index:
		if name, ok := TextOf(e.Key); ok && fs.Of(e.X).Kind == Mapping {
			return fs.Of(e.X).member(name)
		}
		return fs.Of(e.X).Element()
	case *expr.Splat:
		return fs.splat(e)
	case *expr.Conditional:
		return unified(fs.Of(e.Then), fs.Of(e.Else))
	case *expr.Tuple:
		return of(Tuple, join(fs.all(e.Items)...))
	case *expr.Object:
		object := Form{Kind: Mapping, members: map[string]Form{}}
		for _, item := range e.Items {
			object.members[item.Key] = fs.Of(item.Value)
		}
		return object
	case *expr.For:
		if e.ResultKey == nil {
			return of(Tuple, fs.Of(e.Result))
		} else if e.Group {
			return of(Mapping, of(Tuple, fs.Of(e.Result)))
		}
		return of(Mapping, fs.Of(e.Result))
	case *expr.Call:
		return fs.call(e)
	default:
		return fs.reference(e)
	}
}

func ofOperator(op string) Form {
	if expr.IsArithmetic(op) {
		return Form{Kind: Number}
	}
	return Form{Kind: Bool}
}

func (fs *Forms) splat(e *expr.Splat) Form {
	over := fs.Of(e.X)
	kind, each := Sequence, over.Element()
	switch over.Kind {
	case List, Set:
		kind = List
	case Tuple:
		kind = Tuple
	case Sequence:
	default:
		each = over
	}
	for _, name := range e.Names {
		each = each.member(name)
	}
	return of(kind, each)
}

func (fs *Forms) reference(e expr.Expr) Form {
	switch e := e.(type) {
	case *expr.Var:
		if i := slices.IndexFunc(fs.config.Variables, func(v *program.Variable) bool { return v.Name == e.Name }); i >= 0 {
			return declared(fs.config.Variables[i].Type)
		}
	case *expr.Named:
		return fs.value(fs.config.ByValue[e.Value])
	case *expr.Ref:
		if r := fs.config.ByAddr[e.Resource]; r != nil {
			return repeated(Form{Kind: Mapping, block: fs.schemas[KeyOf(r)]}, r.Repetition)
		}
	case *expr.ModuleRef:
		m, outputs := fs.config.ByCall[e.Module], map[string]Form{}
		for _, result := range m.Results {
			outputs[result.Addr.Name] = fs.value(result)
		}
		return repeated(Form{Kind: Mapping, members: outputs}, m.Repetition)
	case *expr.Symbol:
		return fs.symbol(e)
	}
	return Form{}
}

func (fs *Forms) value(v *program.Value) Form {
	if v.Variable != nil {
		return declared(v.Variable.Type)
	}
	return fs.Of(v.Expr)
}

func repeated(instance Form, r program.Repetition) Form {
	switch r.KeyKind() {
	case addrs.IntKeyKind:
		return of(Tuple, instance)
	case addrs.StringKeyKind:
		return of(Mapping, instance)
	default:
		return instance
	}
}

func (fs *Forms) symbol(e *expr.Symbol) Form {
	switch over := fs.Of(e.Of); {
	case e.Role == expr.EachKey || e.Role == expr.LoopKey && over.Kind == Mapping:
		return Form{Kind: String}
	case e.Role == expr.CountIndex || e.Role == expr.LoopKey && over.Ordered():
		return Form{Kind: Number}
	case e.Role == expr.EachValue || e.Role == expr.LoopValue || e.Role == expr.LoopKey && over.Kind == Set:
		return over.Element()
	default:
		return Form{}
	}
}
