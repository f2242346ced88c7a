package proof

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// Kind is what sort of value a Form has, unless that is null.
type Kind uint8

// The kinds.
const (
	Unknown Kind = iota
	// nothing is null, or the element of what is empty.
	nothing
	String
	Number
	Bool
	List
	Tuple
	// Sequence is a list or a tuple.
	Sequence
	Set
	// Mapping is a map or an object.
	Mapping
)

// Form is what is certain of an expression's values. The types that the converter prints are
// guesses that only need to compile, but the rules of the proof rest on these.
type Form struct {
	Kind    Kind
	element *Form
	// members is set on an object whose members are all known. block takes its place for one of a schema.
	members map[string]Form
	block   *Block
	// atMostOne is set on a list of blocks.
	atMostOne bool
	// exact, unless it is nil, is the one type that all the values have. Bringing them to one type changes nothing.
	exact *cty.Type
}

// Ordered reports whether it is a list or a tuple.
func (f Form) Ordered() bool { return f.Kind == List || f.Kind == Tuple || f.Kind == Sequence }

// Uniform reports whether making a list of it converts no element.
func (f Form) Uniform() bool {
	element := f.Element()
	return f.Kind == List || f.Ordered() && (element.scalar() || element.Kind == nothing || element.block != nil)
}

func (f Form) scalar() bool { return f.Kind == String || f.Kind == Number || f.Kind == Bool }

func of(kind Kind, element Form) Form { return Form{Kind: kind, element: &element} }

// Element is the form of any one element or member.
func (f Form) Element() Form {
	switch {
	case f.element != nil:
		return *f.element
	case f.members != nil:
		return join(slices.Collect(maps.Values(f.members))...)
	case f.Kind == nothing:
		return f
	default:
		return Form{}
	}
}

func (f Form) member(name string) Form {
	switch {
	case f.block != nil && f.block.Blocks[name] != nil:
		return ofNested(f.block.Blocks[name])
	case f.block != nil && f.block.Attributes[name].Type != cty.NilType:
		return declared(f.block.Attributes[name].Type)
	case f.members != nil:
		if member, ok := f.members[name]; ok {
			return member
		}
		return Form{Kind: nothing}
	default:
		return f.Element()
	}
}

func ofNested(b *Block) Form {
	object := Form{Kind: Mapping, block: b}
	switch b.Nesting {
	case schema.List:
		return Form{Kind: List, element: &object, atMostOne: b.MaxItems == 1}
	case schema.Set:
		return of(Set, object)
	case schema.Map:
		return of(Mapping, object)
	default:
		return object
	}
}

var scalars = map[cty.Type]Kind{cty.String: String, cty.Number: Number, cty.Bool: Bool}

func declared(t cty.Type) Form {
	f := outline(t)
	if !t.HasDynamicTypes() {
		f.exact = &t
	}
	return f
}

func outline(t cty.Type) Form {
	switch {
	case t.IsPrimitiveType():
		return Form{Kind: scalars[t]}
	case t.IsListType():
		return of(List, declared(t.ElementType()))
	case t.IsSetType():
		return of(Set, declared(t.ElementType()))
	case t.IsMapType():
		return of(Mapping, declared(t.ElementType()))
	case t.IsTupleType():
		return of(Tuple, Form{})
	case t.IsObjectType():
		object := Form{Kind: Mapping, members: map[string]Form{}}
		for name, member := range t.AttributeTypes() {
			object.members[name] = declared(member)
		}
		return object
	default:
		return Form{}
	}
}

// join is the form of a value that has one of several.
func join(forms ...Form) Form {
	all := Form{Kind: nothing}
	for _, f := range forms {
		switch {
		case f.Kind == nothing:
		case all.Kind == nothing:
			all = f
		case all.exact != nil && f.exact != nil && all.exact.Equals(*f.exact):
		case all.Ordered() && f.Ordered() && all.Kind != f.Kind:
			all = of(Sequence, join(all.Element(), f.Element()))
		case all.Kind != f.Kind || f.Kind == Unknown:
			return Form{}
		case f.scalar() || f.block != nil && f.block == all.block:
		case f.members != nil && all.members != nil:
			both := map[string]Form{}
			for _, name := range union(all.members, f.members) {
				both[name] = join(all.member(name), f.member(name))
			}
			all = Form{Kind: Mapping, members: both}
		default:
			all = of(f.Kind, join(all.Element(), f.Element()))
		}
	}
	return all
}

// unified is join for values that HCL brings to one type. That may make lists of tuples, and strings of some members of objects.
func unified(forms ...Form) Form {
	forms = slices.DeleteFunc(slices.Clone(forms), func(f Form) bool { return f.Kind == nothing })
	all := join(forms...)
	switch {
	case len(forms) < 2 || all.block != nil || all.exact != nil:
		return all
	case all.members != nil && !all.Element().scalar() && all.Element().Kind != nothing:
		return of(Mapping, Form{})
	case all.Kind == Tuple:
		all.Kind = Sequence
	}
	if all.element != nil {
		elements := make([]Form, len(forms))
		for i, f := range forms {
			elements[i] = f.Element()
		}
		all.element = new(settled(unified(elements...)))
	}
	return all
}

// settled is the form of the elements of one collection, once they have one type.
func settled(f Form) Form {
	switch {
	case f.exact != nil:
		return f
	case f.Kind == Tuple || f.Kind == Sequence:
		return of(Sequence, settled(f.Element()))
	case f.Kind == Mapping && f.block == nil && !f.Element().scalar():
		return of(Mapping, Form{})
	default:
		return f
	}
}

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
	if strings.Contains("+-*/%", op) {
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
