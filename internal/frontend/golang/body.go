package golang

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// bodyWriter turns the struct of one declaration into arguments and blocks, and checks it on the way.
type bodyWriter struct {
	hider
	program *Program
	pos     diag.Pos
	address fmt.Stringer
	checked rewrites[typed]
}

// typed is an expression and the shape that it is used as.
type typed struct {
	e expr.Expr
	s *shape
}

func (w *bodyWriter) fail(path, summary, mend string) {
	w.program.report(diag.Diagnostic{Pos: w.pos, Summary: summary, Detail: mend}.On(w.address.String(), path))
}

// settable calls use with each field of an object that may be sent to the provider.
func (w *bodyWriter) settable(object expr.Expr, s *shape, prefix string, use func(f *field, value expr.Expr, path string)) {
	written, isLiteral := object.(*expr.Object)
	for i := range s.fields {
		f := &s.fields[i]
		path := prefix + f.name
		item := expr.Item{Copied: true}
		if isLiteral && i < len(written.Items) && written.Items[i].Key == f.name {
			item = written.Items[i]
		} else {
			item.Value = attr(object, f)
		}
		switch {
		case item.Copied && (f.computedOnly || path == "id" && !f.required):
			continue
		case f.computedOnly:
			if !isUnset(item.Value) {
				w.fail(path, f.goName+" is computed: only the provider sets it", "Remove it. Its value can be read from the handle.")
			}
			continue
		// A provider may find its own required arguments in the environment.
		case f.required && isUnset(item.Value) && (prefix != "" || !w.inProvider):
			w.fail(path, "the required argument "+f.goName+" is not set", "Set "+f.goName+" in "+s.typ.String()+".")
		}
		use(f, item.Value, path)
	}
}

func (w *bodyWriter) body(object expr.Expr, s *shape, prefix string) expr.Body {
	var body expr.Body
	w.settable(object, s, prefix, func(f *field, value expr.Expr, path string) {
		if f.block {
			body.Blocks = append(body.Blocks, w.blocks(value, f, path)...)
			return
		}
		if isUnset(value) {
			return
		}
		if value = w.argument(value, f.shape, path); w.isSecret(f) {
			value = w.hide(value, nil)
		} else {
			value = w.hideFields(value, f.shape, nil)
		}
		body.Arguments = append(body.Arguments, expr.Argument{Name: f.name, Value: value})
	})
	return body
}

// argument checks the objects within an attribute, and drops what is computed from those that were copied.
func (w *bodyWriter) argument(e expr.Expr, s *shape, path string) expr.Expr {
	if s.object() == nil || isUnset(e) {
		return e
	}
	return w.checked.do(typed{e, s}, e, func() expr.Expr { return w.objects(e, s, path) })
}

func (w *bodyWriter) objects(e expr.Expr, s *shape, path string) expr.Expr {
	if _, written := e.(*expr.Object); written && s.isStruct() {
		object := &expr.Object{}
		w.settable(e, s.object(), path+".", func(f *field, value expr.Expr, path string) {
			object.Items = append(object.Items, expr.Item{Key: f.name, Value: w.argument(value, f.shape, path)})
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
		return each(func(item expr.Expr) expr.Expr { return w.argument(item, s.elem, path+"["+strconv.Itoa(child)+"]") })
	case *expr.Conditional:
		return &expr.Conditional{If: e.If, Then: w.argument(e.Then, s, path), Else: w.argument(e.Else, s, path), Pos: e.Pos}
	case *expr.For:
		if !s.isStruct() && !e.Group {
			loop := *e
			loop.Result = w.argument(e.Result, s.elem, path+"[*]")
			return &loop
		}
	case *expr.Call:
		if e.Name == "concat" || e.Name == "merge" {
			return each(func(arg expr.Expr) expr.Expr { return w.argument(arg, s, path) })
		}
	}
	return withoutComputed(e, s)
}

func withoutComputed(e expr.Expr, s *shape) expr.Expr {
	if !s.holdsComputed {
		return e
	}
	return rebuild(e, s, func(object expr.Expr, f *field) expr.Expr {
		if f.computedOnly {
			return nil
		}
		return attr(object, f)
	}, withoutComputed)
}

// asBlocks is asList for a single block, which may be the only result of a loop.
func asBlocks(object expr.Expr) expr.Expr {
	if call, ok := object.(*expr.Call); ok && call.Name == "one" {
		if loop, ok := call.Args[0].(*expr.For); ok && loop.ResultKey == nil && isObject(loop.Result) {
			return loop
		}
	}
	return asList(object)
}

func (w *bodyWriter) blocks(value expr.Expr, f *field, path string) []expr.Block {
	if f.shape.kind == pointerKind && !f.asList {
		value = asBlocks(value)
	}
	list := blockList{bodyWriter: w, field: f, path: path}
	list.addAll(value, nil)
	switch count := len(list.blocks); {
	case slices.ContainsFunc(list.blocks, func(b expr.Block) bool { return b.Dynamic != nil }):
	case count == 0 && f.min > 0:
		w.fail(path, "the required block "+f.goName+" is not set", "Set "+f.goName+" to a "+f.shape.typ.String()+".")
	case count < f.min:
		w.fail(path, fmt.Sprintf("%s needs at least %d blocks, and has %d", f.goName, f.min, count), "Add more.")
	case f.max > 0 && count > f.max:
		w.fail(path, fmt.Sprintf("%s takes at most %d blocks, and has %d", f.goName, f.max, count), "Remove some.")
	}
	return list.blocks
}
