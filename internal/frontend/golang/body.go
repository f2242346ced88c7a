package golang

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// bodyWriter turns the struct of one declaration into arguments and blocks, and checks it on the way.
type bodyWriter struct {
	hider
	program *Program
	pos     diag.Pos
	address fmt.Stringer
	checked govalue.Rewrites[typed]
}

// typed is an expression and the shape that it is used as.
type typed struct {
	e expr.Expr
	s *govalue.Shape
}

func (w *bodyWriter) fail(path, summary, mend string) {
	w.program.report(diag.Diagnostic{Pos: w.pos, Summary: summary, Detail: mend}.On(w.address.String(), path))
}

// settable calls use with each field of an object that may be sent to the provider.
func (w *bodyWriter) settable(object expr.Expr, s *govalue.Shape, prefix string, use func(f *govalue.Field, value expr.Expr, path string)) {
	written, isLiteral := object.(*expr.Object)
	for i := range s.Fields {
		f := &s.Fields[i]
		path := prefix + f.Name
		item := expr.Item{Copied: true}
		if isLiteral && i < len(written.Items) && written.Items[i].Key == f.Name {
			item = written.Items[i]
		} else {
			item.Value = govalue.Attr(object, f)
		}
		switch {
		case item.Copied && (f.ComputedOnly || path == "id" && !f.Required):
			continue
		case f.ComputedOnly:
			if !govalue.IsUnset(item.Value) {
				w.fail(path, f.GoName+" is computed: only the provider sets it", "Remove it. Its value can be read from the handle.")
			}
			continue
		// A provider may find its own required arguments in the environment.
		case f.Required && govalue.IsUnset(item.Value) && (prefix != "" || !w.inProvider):
			w.fail(path, "the required argument "+f.GoName+" is not set", "Set "+f.GoName+" in "+s.Typ.String()+".")
		}
		use(f, item.Value, path)
	}
}

func (w *bodyWriter) body(object expr.Expr, s *govalue.Shape, prefix string) expr.Body {
	var body expr.Body
	w.settable(object, s, prefix, func(f *govalue.Field, value expr.Expr, path string) {
		if f.Block {
			body.Blocks = append(body.Blocks, w.blocks(value, f, path)...)
			return
		}
		if govalue.IsUnset(value) {
			return
		}
		if value = w.argument(value, f.Shape, path); w.isSecret(f) || w.holdsLogin(value) {
			value = w.hide(value, nil)
		} else {
			value = w.hideFields(value, f.Shape, nil)
		}
		body.Arguments = append(body.Arguments, expr.Argument{Name: f.Name, Value: value})
	})
	return body
}

// argument checks the objects within an attribute, and drops what is computed from those that were copied.
func (w *bodyWriter) argument(e expr.Expr, s *govalue.Shape, path string) expr.Expr {
	if s.Object() == nil || govalue.IsUnset(e) {
		return e
	}
	return w.checked.Do(typed{e, s}, e, func() expr.Expr { return w.objects(e, s, path) })
}

func (w *bodyWriter) objects(e expr.Expr, s *govalue.Shape, path string) expr.Expr {
	if _, written := e.(*expr.Object); written && s.IsStruct() {
		object := &expr.Object{}
		w.settable(e, s.Object(), path+".", func(f *govalue.Field, value expr.Expr, path string) {
			object.Items = append(object.Items, expr.Item{Key: f.Name, Value: w.argument(value, f.Shape, path)})
		})
		return object
	}
	child := -1
	each := func(change func(expr.Expr) expr.Expr) expr.Expr {
		return expr.Rewrite(e, func(e expr.Expr) expr.Expr {
			child++
			return change(e)
		})
	}
	switch e := e.(type) {
	case *expr.Tuple, *expr.Object:
		return each(func(item expr.Expr) expr.Expr { return w.argument(item, s.Elem, path+"["+strconv.Itoa(child)+"]") })
	case *expr.Conditional:
		return &expr.Conditional{If: e.If, Then: w.argument(e.Then, s, path), Else: w.argument(e.Else, s, path), Pos: e.Pos}
	case *expr.For:
		if !s.IsStruct() && !e.Group {
			loop := *e
			loop.Result = w.argument(e.Result, s.Elem, path+"[*]")
			return &loop
		}
	case *expr.Call:
		if e.Name == "concat" || e.Name == "merge" {
			return each(func(arg expr.Expr) expr.Expr { return w.argument(arg, s, path) })
		}
	}
	return withoutComputed(e, s)
}

func withoutComputed(e expr.Expr, s *govalue.Shape) expr.Expr {
	if !s.HoldsComputed {
		return e
	}
	return govalue.Rebuild(e, s, func(object expr.Expr, f *govalue.Field) expr.Expr {
		if f.ComputedOnly {
			return nil
		}
		return govalue.Attr(object, f)
	}, withoutComputed)
}

// asBlocks is asList for a single block, which may be the only result of a loop.
func asBlocks(object expr.Expr) expr.Expr {
	if call, ok := object.(*expr.Call); ok && call.Name == "one" {
		if loop, ok := call.Args[0].(*expr.For); ok && loop.ResultKey == nil && isObject(loop.Result) {
			return loop
		}
	}
	return govalue.AsList(object)
}

func (w *bodyWriter) blocks(value expr.Expr, f *govalue.Field, path string) []expr.Block {
	if f.Shape.Kind == govalue.PointerKind && !f.AsList {
		value = asBlocks(value)
	}
	list := blockList{bodyWriter: w, field: f, path: path}
	list.addAll(value, nil)
	switch count := len(list.blocks); {
	case slices.ContainsFunc(list.blocks, func(b expr.Block) bool { return b.Dynamic != nil }):
	case count == 0 && f.Min > 0:
		w.fail(path, "the required block "+f.GoName+" is not set", "Set "+f.GoName+" to a "+f.Shape.Typ.String()+".")
	case count < f.Min:
		w.fail(path, fmt.Sprintf("%s needs at least %d blocks, and has %d", f.GoName, f.Min, count), "Add more.")
	case f.Max > 0 && count > f.Max:
		w.fail(path, fmt.Sprintf("%s takes at most %d blocks, and has %d", f.GoName, f.Max, count), "Remove some.")
	}
	return list.blocks
}
