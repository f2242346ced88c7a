package scenario

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/suggest"
)

// Fact is a Given that has been matched with one declaration.
type Fact struct {
	Given
	// Target has the keys that the test wrote.
	Target addrs.Target
	// bindings is the struct that it was written as, or nil.
	bindings   reflect.Type
	attributes cty.Value
}

// Facts holds those of each declaration, in the order given.
type Facts map[addrs.Declaration][]Fact

// IsStack recognizes the data source that reads another stack.
func IsStack(r addrs.Declaration) bool {
	return r.Mode == addrs.Data && r.Type == "terraform_remote_state"
}

// Add matches a Given with the declarations that it is about.
func (f Facts) Add(p *program.Sealed, given Given) diag.List {
	target, _ := addrs.ParseTarget(given.Address)
	var others []string
	for _, r := range p.Config().Resources {
		fact := Fact{Given: given, Target: target}
		if r.Addr.Local() == given.Address+"."+r.Addr.Name {
			fact.Target = addrs.Target{Resource: r.Addr.Unkeyed()}
		} else if r.Addr != target.Resource.Declaration() {
			others = append(others, r.Node.ID)
			continue
		}
		if problems := fact.read(r.Addr, p.Declared(r.Addr)); problems != nil {
			return problems.At(given.Pos, given.Address)
		}
		f[r.Addr] = append(f[r.Addr], fact)
	}
	if len(others) < len(p.Config().Resources) {
		return nil
	}
	return diag.List{diag.Errorf(given.Pos, "the program has no such resource, data source or type").
		On(given.Address, "").Mend("%s", suggest.DidYouMean(given.Address, slices.Values(others)))}
}

// read works out the attributes. declared is the struct that the program wrote, or nil.
func (f *Fact) read(r addrs.Declaration, declared any) diag.List {
	value, problems := Constant(f.Value)
	switch t := reflect.TypeOf(f.Value); {
	case problems != nil:
		return problems
	case !value.Type().IsObjectType() || value.IsNull():
		return diag.List{diag.Errorf(f.Pos, "Given takes a struct of the bindings or a map of attributes, not a %T", f.Value)}
	case IsStack(r):
		value = cty.ObjectVal(map[string]cty.Value{"outputs": value})
	case govalue.Declares(t, r):
		f.bindings = t
	case t.Kind() != reflect.Map:
		return diag.List{diag.Errorf(f.Pos, "a %s does not describe a %s", t, r.Type)}
	case declared != nil:
		has := govalue.ObjectType(reflect.TypeOf(declared)).AttributeTypes()
		for _, name := range slices.Sorted(maps.Keys(value.Type().AttributeTypes())) {
			if _, ok := has[name]; !ok {
				return diag.List{diag.Errorf(f.Pos, "it has no attribute %q", name).Mend("%s", suggest.DidYouMean(name, maps.Keys(has)))}
			}
		}
	}
	f.attributes, _ = value.UnmarkDeep()
	return nil
}

// Constant works out a Go value as infra.AnyOf reads it. Its position is the caller's to add.
func Constant(v any) (cty.Value, diag.List) {
	e := govalue.Dynamic(v)
	var problems diag.List
	expr.Walk(e, func(e expr.Expr) bool {
		if invalid, ok := e.(*expr.Invalid); ok {
			problems = append(problems, diag.Diagnostic{Summary: invalid.Problem.Summary, Detail: invalid.Problem.Detail})
		}
		return true
	})
	if problems != nil {
		return cty.DynamicVal, problems
	}
	return eval.New("").Scope(eval.Unknowns{}).Value(e)
}

// Of returns the attributes that an instance was given, or null. The last Given of an attribute wins.
func (f Facts) Of(instance addrs.Instance) cty.Value {
	all := cty.NullVal(cty.DynamicPseudoType)
	for _, fact := range f[instance.Declaration()] {
		if Agrees(fact.Target, addrs.Target(instance)) {
			all = Overlay(fact.attributes, all)
		}
	}
	return all
}

// Bindings returns a struct that a resource was given as, or nil.
func (f Facts) Bindings(r addrs.Declaration) (t reflect.Type) {
	for _, fact := range f[r] {
		t = cmp.Or(fact.bindings, t)
	}
	return t
}

// Agrees reports whether an instance of what a target names has each key that the target gives.
func Agrees(target, instance addrs.Target) bool {
	return (target.Key == addrs.NoKey || target.Key == instance.Key) &&
		slices.EqualFunc(target.Resource.Module.Steps(), instance.Resource.Module.Steps(), func(given, step addrs.Step) bool {
			return given.Key() == addrs.NoKey || given.Key() == step.Key()
		})
}

// Overlay fills what is null or empty in top from below, also within objects and within blocks at the same index.
func Overlay(top, below cty.Value) cty.Value {
	switch a, b := top.Type(), below.Type(); {
	case below.IsNull() || top.IsMarked() || !top.IsKnown() || !below.IsKnown():
		return top
	case top.IsNull() || a.IsTupleType() && a.Length() == 0:
		return below
	case a.IsObjectType() && b.IsObjectType():
		members := map[string]cty.Value{}
		maps.Copy(members, below.AsValueMap())
		for name, member := range top.AsValueMap() {
			members[name] = Overlay(member, members[name])
		}
		return cty.ObjectVal(members)
	case a.IsTupleType() && b.IsTupleType():
		items, under := top.AsValueSlice(), below.AsValueSlice()
		for i := range min(len(items), len(under)) {
			items[i] = Overlay(items[i], under[i])
		}
		return cty.TupleVal(items)
	default:
		return top
	}
}
