package govalue

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// These constructors look into literals at once, so that the HCL shows the part and not the whole.

func Attr(object expr.Expr, f *Field) expr.Expr {
	if literal, ok := object.(*expr.Object); ok {
		if i := slices.IndexFunc(literal.Items, func(item expr.Item) bool { return item.Key == f.Name }); i >= 0 {
			return literal.Items[i].Value
		}
		return expr.Null
	}
	if output := namedResult(object, f.Name); output != nil {
		return output
	}
	var member expr.Expr = &expr.Attr{X: object, Name: f.Name, Traits: f.Traits}
	if called, ok := object.(*expr.ModuleRef); ok {
		// An output depends on less than its module. Behind its name, the analyses find its traits.
		return &expr.Named{Value: addrs.Value{Module: called.Module, Kind: addrs.Result, Name: f.Name}, Definition: &expr.Definition{Expr: &member}}
	}
	return member
}

// At is the element of a list at an index. A set must be Ordered first.
func At(list, position expr.Expr) expr.Expr {
	if value, ok := known(position, cty.Number); ok {
		key, whole := addrs.KeyOf(value)
		literal, written := list.(*expr.Tuple)
		switch {
		case !whole:
			return Invalid("an index must be a whole number, zero or more", "Count from the end with infra.Len.")
		case written && key.Index >= len(literal.Items):
			return Invalid(fmt.Sprintf("index %d is past the end of a list of %d", key.Index, len(literal.Items)), "Indexes start at zero.")
		case written:
			return literal.Items[key.Index]
		}
	}
	return index(list, position)
}

// Get is the element of a map or an object at a key.
func Get(collection, key expr.Expr) expr.Expr {
	literal, written := collection.(*expr.Object)
	if value, ok := known(key, cty.String); ok && written {
		name := value.AsString()
		i, found := slices.BinarySearchFunc(literal.Items, name, func(item expr.Item, name string) int { return strings.Compare(item.Key, name) })
		if !found {
			// The members of a struct keep the order of its fields.
			i = slices.IndexFunc(literal.Items, func(item expr.Item) bool { return item.Key == name })
		}
		if i < 0 {
			return Invalid(fmt.Sprintf("the map has no key %q", name), "Use infra.LookupOr for a key that may be missing.")
		}
		return literal.Items[i].Value
	}
	return index(collection, key)
}

func sortItems(items []expr.Item) {
	slices.SortStableFunc(items, func(a, b expr.Item) int { return strings.Compare(a.Key, b.Key) })
}

// Call applies a Terraform function.
func Call(name string, args ...expr.Expr) expr.Expr {
	return &expr.Call{Name: name, Args: args, Pos: Caller()}
}

// Choose is a conditional, decided at once if the condition is a literal.
func Choose(condition, then, otherwise expr.Expr) expr.Expr {
	if value, ok := known(condition, cty.Bool); ok && value.True() {
		return then
	} else if ok {
		return otherwise
	}
	return &expr.Conditional{If: condition, Then: then, Else: otherwise, Pos: Caller()}
}

func MayBeSet(e expr.Expr) bool {
	var memo expr.Memo[expr.Expr, bool]
	var may func(expr.Expr) bool
	may = func(e expr.Expr) bool { return memo.Do(e, func() bool { return isOrPicksSet(e, may) }) }
	return may(e)
}

func isOrPicksSet(e expr.Expr, mayBeSet func(expr.Expr) bool) bool {
	switch e := AsChoice(e).(type) {
	case *expr.Attr:
		return e.Traits.Set && !holdsNoSets(e)
	case *expr.Index, *expr.Symbol:
		return !holdsNoSets(e)
	case *expr.Named:
		return e.Definition == nil || mayBeSet(*e.Definition.Expr)
	case *expr.Conditional:
		return mayBeSet(e.Then) || mayBeSet(e.Else)
	case *expr.Call:
		switch funcs.Named(e.Name).Result {
		case funcs.AnArgument:
			return slices.ContainsFunc(e.Args, mayBeSet)
		case funcs.MayBeSet:
			// The bindings tell about the attribute of an optional block.
			each, ok := e.Args[0].(*expr.Splat)
			return !ok || e.Name != "one" || each.Traits.Set
		}
	}
	return false
}

// holdsNoSets recognizes the parts of a variable or a decoded document, whose tuples tolist could spoil.
func holdsNoSets(e expr.Expr) bool {
	switch e := e.(type) {
	case *expr.Attr:
		return holdsNoSets(e.X)
	case *expr.Index:
		return holdsNoSets(e.X)
	case *expr.Symbol:
		return holdsNoSets(e.Of)
	case *expr.Named:
		return e.Definition != nil && holdsNoSets(*e.Definition.Expr)
	case *expr.Call:
		return funcs.Named(e.Name).Result == funcs.Document
	default:
		_, variable := e.(*expr.Var)
		return variable
	}
}

// AsList turns an object that may be null into a list of at most one.
func AsList(object expr.Expr) expr.Expr {
	if IsUnset(object) {
		return &expr.Tuple{}
	}
	if _, literal := object.(*expr.Object); literal {
		return &expr.Tuple{Items: []expr.Expr{object}}
	}
	return &expr.Splat{X: object}
}

// Splat reads a field of each object in a list.
func Splat(list expr.Expr, f *Field) expr.Expr {
	switch list := list.(type) {
	case *expr.Tuple:
		if len(list.Items) == 0 {
			return list
		}
	case *expr.Splat:
		traits := f.Traits
		traits.Sensitive = traits.Sensitive || list.Traits.Sensitive
		return &expr.Splat{X: list.X, Names: append(slices.Clip(list.Names), f.Name), Traits: traits}
	}
	return &expr.Splat{X: list, Names: []string{f.Name}, Traits: f.Traits}
}

func isEmptyList(e expr.Expr) bool {
	literal, ok := e.(*expr.Tuple)
	return ok && len(literal.Items) == 0
}

// only undoes asList. It and flatten cannot fail, so they need no position.
func only(list expr.Expr) expr.Expr {
	if isEmptyList(list) {
		return expr.Null
	}
	if each, ok := list.(*expr.Splat); ok && len(each.Names) == 0 {
		return each.X
	}
	return &expr.Call{Name: "one", Args: []expr.Expr{list}}
}

func Flatten(lists expr.Expr) expr.Expr {
	if isEmptyList(lists) {
		return lists
	}
	return &expr.Call{Name: "flatten", Args: []expr.Expr{lists}}
}

func nonEmpty(list expr.Expr) expr.Expr {
	switch list := list.(type) {
	case *expr.Tuple:
		return Scalar(len(list.Items) > 0)
	case *expr.Splat:
		if choice, ok := list.X.(*expr.Conditional); ok && len(list.Names) == 0 && IsUnset(choice.Else) {
			if _, literal := choice.Then.(*expr.Object); literal {
				return choice.If
			}
		}
	}
	return &expr.Binary{Op: ">", X: Call("length", list), Y: Scalar(0), Pos: Caller()}
}

// index is collection[key]. It picks a module's instance before its output, as a person would.
func index(collection, key expr.Expr) expr.Expr {
	if whole, f := asEachResult(collection); whole != nil {
		return Attr(index(whole, key), f)
	}
	if name, ok := KnownText(key); ok {
		if output := namedResult(collection, name); output != nil {
			return output
		}
	}
	return &expr.Index{X: collection, Key: key, Pos: Caller()}
}

// namedResult returns an output of an instance that is picked by a literal, or else nil. In
// HCL that depends on the output alone, where any other use depends on the whole module.
func namedResult(instance expr.Expr, name string) expr.Expr {
	picked, ok := instance.(*expr.Index)
	if !ok {
		return nil
	}
	whole, isModule := picked.X.(*expr.ModuleRef)
	key, isLiteral := LiteralKey(picked.Key)
	if !isModule || !isLiteral {
		return nil
	}
	definition := whole.Results[name]
	if definition != nil && IsUnset(*definition.Expr) {
		return expr.Null
	}
	return &expr.Named{Value: addrs.Value{Module: whole.Module, Kind: addrs.Result, Name: name}, Key: key, Definition: definition}
}

func LiteralKey(e expr.Expr) (addrs.Key, bool) {
	if literal, ok := e.(*expr.Literal); ok && !IsUnset(e) {
		return addrs.KeyOf(literal.Value)
	}
	return addrs.NoKey, false
}

// WholeModule returns the module whose instances e is the results of, or nil.
func WholeModule(e expr.Expr) *expr.ModuleRef {
	whole, ok := e.(*expr.ModuleRef)
	if !ok {
		whole, _ = asEachResult(e)
	}
	return whole
}

// asEachResult undoes eachResult. whole is nil if e is something else.
func asEachResult(e expr.Expr) (whole *expr.ModuleRef, f *Field) {
	switch e := e.(type) {
	case *expr.Splat:
		if whole, ok := e.X.(*expr.ModuleRef); ok && len(e.Names) == 1 {
			return whole, &Field{Name: e.Names[0], Traits: e.Traits}
		}
	case *expr.For:
		whole, ok := e.Over.(*expr.ModuleRef)
		if output, isAttr := e.Result.(*expr.Attr); ok && isAttr && output.X == expr.Expr(e.Value) &&
			e.ResultKey == expr.Expr(e.Key) && e.If == nil && !e.Group {
			return whole, &Field{Name: output.Name, Traits: output.Traits}
		}
	}
	return nil, nil
}

func Both(conditions ...expr.Expr) expr.Expr {
	conditions = slices.DeleteFunc(conditions, func(e expr.Expr) bool { return e == nil })
	switch len(conditions) {
	case 0:
		return nil
	case 1:
		return conditions[0]
	default:
		return &expr.Binary{Op: "&&", X: conditions[0], Y: conditions[1], Pos: Caller()}
	}
}
