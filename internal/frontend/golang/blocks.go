package golang

import (
	"strconv"

	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// blockList turns the value of one field into blocks: plain ones where the
// program spells them out, and dynamic ones otherwise. The guard that its
// methods take is a condition for the blocks to be there, or nil.
type blockList struct {
	*bodyWriter
	field  *govalue.Field
	path   string
	blocks []expr.Block
}

// mostBranches is how many conditionals are taken apart. Each that has one list on both sides doubles the blocks.
const mostBranches = 1000

// branchesLeft takes the conditionals that addAll would meet in a list from a budget, until that is negative.
func branchesLeft(list expr.Expr, budget int) int {
	switch e := govalue.AsChoice(withoutToList(list)).(type) {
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
	if govalue.IsUnset(collection) {
		return
	}
	switch e := govalue.AsChoice(collection).(type) {
	case *expr.Tuple:
		for _, item := range e.Items {
			l.addOne(item, nil, guard)
		}
		return
	case *expr.Object:
		for _, item := range e.Items {
			l.addOne(item.Value, govalue.Text(item.Key), guard)
		}
		return
	case *expr.Conditional:
		if branchesLeft(e, mostBranches) < 0 {
			break
		}
		l.addAll(e.Then, govalue.Both(guard, e.If))
		l.addAll(e.Else, govalue.Both(guard, &expr.Unary{Op: "!", X: e.If, Pos: e.Pos}))
		return
	case *expr.Splat:
		if _, chosen := govalue.AsChoice(e.X).(*expr.Conditional); chosen && len(e.Names) == 0 {
			l.addOne(e.X, nil, guard)
			return
		}
	case *expr.For:
		if e.ResultKey == nil && isObject(e.Result) && (guard == nil && e.If == nil || !expr.Uses(e.Result, e.Key)) {
			loop := e.Loop
			loop.Over = filtered(e.Loop, govalue.Both(guard, e.If))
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
		if each, ok := e.Args[0].(*expr.Splat); ok && e.Name == "one" && l.field.Shape.Kind == govalue.ListKind {
			collection = govalue.Flatten(each)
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
	if choice, ok := govalue.AsChoice(object).(*expr.Conditional); ok {
		l.addOne(choice.Then, label, govalue.Both(guard, choice.If))
		l.addOne(choice.Else, label, govalue.Both(guard, &expr.Unary{Op: "!", X: choice.If, Pos: choice.Pos}))
		return
	}
	if govalue.IsUnset(object) {
		return
	}
	block := expr.Block{Name: l.field.Name, Label: label, Body: l.content(object), Single: l.field.Shape.Kind == govalue.PointerKind && !l.field.AsList}
	if guard != nil {
		block.Dynamic = &govalue.NewLoop(govalue.Choose(guard, &expr.Tuple{Items: []expr.Expr{govalue.Scalar(1)}}, &expr.Tuple{})).Loop
	}
	l.blocks = append(l.blocks, block)
}

// addEach makes a block of each element, whatever the collection is made from.
func (l *blockList) addEach(collection, guard expr.Expr) {
	keyed := l.field.Shape.Kind == govalue.MapKind
	if guard != nil {
		empty := expr.Expr(&expr.Tuple{})
		if keyed {
			empty = &expr.Object{}
		}
		collection = govalue.Choose(guard, collection, empty)
	}
	loop := govalue.NewLoop(collection).Loop
	var label expr.Expr
	if keyed {
		label = loop.Key
	}
	l.addDynamic(loop, label, loop.Value)
}

func (l *blockList) addDynamic(loop expr.Loop, label, object expr.Expr) {
	body := l.content(object)
	loop.Over = l.hideElements(loop.Over, loop.Value)
	l.blocks = append(l.blocks, expr.Block{Name: l.field.Name, Label: label, Dynamic: &loop, Body: body})
}

func (l *blockList) content(object expr.Expr) expr.Body {
	path := l.path
	if l.field.Shape.Kind != govalue.PointerKind {
		path += "[" + strconv.Itoa(len(l.blocks)) + "]"
	}
	if invalid, ok := object.(*expr.Invalid); ok {
		l.program.report(invalid.Problem.On(l.address.String(), path))
		return expr.Body{}
	}
	return l.body(object, l.field.Shape.Object(), path+".")
}

// filtered lists the elements of a loop for which a condition on its symbols holds.
func filtered(loop expr.Loop, condition expr.Expr) expr.Expr {
	if condition == nil {
		return loop.Over
	}
	filter := govalue.NewLoop(loop.Over)
	filter.Result, filter.If = filter.Value, govalue.Rename(condition, loop, filter.Loop)
	return filter
}
