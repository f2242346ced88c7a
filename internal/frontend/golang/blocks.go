package golang

import (
	"slices"
	"strconv"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// blockList turns the value of one field into blocks: plain ones where the
// program spells them out, and dynamic ones otherwise. The guard that its
// methods take is a condition for the blocks to be there, or nil.
type blockList struct {
	*bodyWriter
	field  *field
	path   string
	blocks []expr.Block
}

// mostBranches is how many conditionals are taken apart. Each that has one list on both sides doubles the blocks.
const mostBranches = 1000

// branchesLeft takes the conditionals that addAll would meet in a list from a budget, until that is negative.
func branchesLeft(list expr.Expr, budget int) int {
	switch e := asChoice(withoutToList(list)).(type) {
	case *expr.Conditional:
		if budget--; budget >= 0 {
			return branchesLeft(e.Else, branchesLeft(e.Then, budget))
		}
	case *expr.Call:
		for i := 0; e.Name == "concat" && i < len(e.Args) && budget >= 0; i++ {
			budget = branchesLeft(e.Args[i], budget)
		}
	}
	return budget
}

func (l *blockList) addAll(collection, guard expr.Expr) {
	if isUnset(collection) {
		return
	}
	switch e := asChoice(collection).(type) {
	case *expr.Tuple:
		for _, item := range e.Items {
			l.addOne(item, nil, guard)
		}
		return
	case *expr.Object:
		for _, item := range e.Items {
			l.addOne(item.Value, Text(item.Key), guard)
		}
		return
	case *expr.Conditional:
		if branchesLeft(e, mostBranches) < 0 {
			break
		}
		l.addAll(e.Then, both(guard, e.If))
		l.addAll(e.Else, both(guard, &expr.Unary{Op: "!", X: e.If, Pos: e.Pos}))
		return
	case *expr.Splat:
		if _, chosen := asChoice(e.X).(*expr.Conditional); chosen && len(e.Names) == 0 {
			l.addOne(e.X, nil, guard)
			return
		}
	case *expr.For:
		if e.ResultKey == nil && isObject(e.Result) && (guard == nil && e.If == nil || !expr.Uses(e.Result, e.Key)) {
			loop := e.Loop
			loop.Over = filtered(e.Loop, both(guard, e.If))
			l.addDynamic(loop, nil, e.Result)
			return
		}
	case *expr.Call:
		if e.Name == "concat" {
			for _, arg := range e.Args {
				l.addAll(withoutToList(arg), guard)
			}
			return
		}
		// The blocks within a block that is absent read as null, and make none.
		if each, ok := e.Args[0].(*expr.Splat); ok && e.Name == "one" && l.field.shape.kind == ListKind {
			collection = flatten(each)
		}
	}
	l.addEach(collection, guard)
}

func isObject(e expr.Expr) bool {
	_, ok := e.(*expr.Object)
	return ok
}

func withoutToList(e expr.Expr) expr.Expr {
	if call, ok := e.(*expr.Call); ok && call.Name == "tolist" {
		return call.Args[0]
	}
	return e
}

func (l *blockList) addOne(object, label, guard expr.Expr) {
	if choice, ok := asChoice(object).(*expr.Conditional); ok {
		l.addOne(choice.Then, label, both(guard, choice.If))
		l.addOne(choice.Else, label, both(guard, &expr.Unary{Op: "!", X: choice.If, Pos: choice.Pos}))
		return
	}
	if isUnset(object) {
		return
	}
	block := expr.Block{Name: l.field.name, Label: label, Body: l.content(object), Single: l.field.shape.kind == pointerKind && !l.field.asList}
	if guard != nil {
		block.Dynamic = &NewLoop(Choose(guard, &expr.Tuple{Items: []expr.Expr{Scalar(1)}}, &expr.Tuple{})).Loop
	}
	l.blocks = append(l.blocks, block)
}

// addEach makes a block of each element, whatever the collection is made from.
func (l *blockList) addEach(collection, guard expr.Expr) {
	keyed := l.field.shape.kind == MapKind
	if guard != nil {
		empty := expr.Expr(&expr.Tuple{})
		if keyed {
			empty = &expr.Object{}
		}
		collection = Choose(guard, collection, empty)
	}
	loop := NewLoop(collection).Loop
	var label expr.Expr
	if keyed {
		label = loop.Key
	}
	l.addDynamic(loop, label, loop.Value)
}

func (l *blockList) addDynamic(loop expr.Loop, label, object expr.Expr) {
	body := l.content(object)
	loop.Over = l.hideElements(loop.Over, loop.Value)
	l.blocks = append(l.blocks, expr.Block{Name: l.field.name, Label: label, Dynamic: &loop, Body: body})
}

func (l *blockList) content(object expr.Expr) expr.Body {
	path := l.path
	if l.field.shape.kind != pointerKind {
		path += "[" + strconv.Itoa(len(l.blocks)) + "]"
	}
	if invalid, ok := object.(*expr.Invalid); ok {
		l.program.report(invalid.Problem.On(l.address.String(), path))
		return expr.Body{}
	}
	return l.body(object, l.field.shape.object(), path+".")
}

// filtered lists the elements of a loop for which a condition on its symbols holds.
func filtered(loop expr.Loop, condition expr.Expr) expr.Expr {
	if condition == nil {
		return loop.Over
	}
	filter := NewLoop(loop.Over)
	filter.Result, filter.If = filter.Value, rename(condition, loop, filter.Loop)
	return filter
}

func both(conditions ...expr.Expr) expr.Expr {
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
