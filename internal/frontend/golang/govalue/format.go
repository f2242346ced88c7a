package govalue

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Format fills the verbs of a pattern with Values and Go values.
func Format(pattern string, args []any) expr.Expr {
	var t template
	used := 0
	for {
		text, rest, found := strings.Cut(pattern, "%")
		t.text.WriteString(text)
		switch {
		case !found && used < len(args):
			return Invalid(fmt.Sprintf("Format has verbs for %d arguments, but is given %d", used, len(args)), "Add a %s for each.")
		case !found:
			return t.finish()
		case strings.HasPrefix(rest, "%"):
			t.text.WriteByte('%')
		case rest == "" || !strings.ContainsAny(rest[:1], "sdv"):
			return Invalid("Format knows only the verbs %s, %d, %v and %%", "Write %% for a percent sign.")
		case used == len(args):
			return Invalid(fmt.Sprintf("Format has more verbs than its %d arguments", len(args)), "Pass one for each verb.")
		default:
			arg := asPrinted(rest[0], args[used])
			if problem := checkArgument(rest[0], arg, used+1); problem != nil {
				return problem
			}
			t.add(arg)
			used++
		}
		pattern = rest[1:]
	}
}

// asPrinted gives the text that fmt makes of a Go value that has a say in it, or of a float. Other values stay.
func asPrinted(verb byte, arg any) any {
	v := reflect.ValueOf(arg)
	switch {
	case !v.IsValid() || IsValue(v.Type()) || v.Kind() == reflect.Pointer && v.IsNil():
		return arg
	case verb == 'd':
		if _, own := arg.(fmt.Formatter); own {
			return json.Number(fmt.Sprintf("%d", arg))
		}
		return arg
	case printsItself(arg):
		return fmt.Sprintf("%"+string(verb), arg)
	case verb == 'v' && v.CanFloat() && !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0):
		return fmt.Sprint(arg)
	default:
		return arg
	}
}

func printsItself(v any) bool {
	switch v.(type) {
	case fmt.Formatter, fmt.Stringer, error:
		return true
	default:
		return false
	}
}

func checkArgument(verb byte, arg any, position int) expr.Expr {
	_, digits := arg.(json.Number)
	switch kind := KindOf(arg); {
	case kind > AnyKind:
		return Invalid(fmt.Sprintf("argument %d of Format is a %T, not a string, a number or a bool", position, arg),
			"Pass one of its fields, or make text of it with infra.Join or infra.JSONEncode.")
	case verb == 'd' && kind != NumberKind && kind != AnyKind && !digits:
		return Invalid(fmt.Sprintf("argument %d of Format is for %%d, but is not a number", position), "Use %s.")
	default:
		return nil
	}
}

type template struct {
	parts []expr.Expr
	// text comes after the parts.
	text strings.Builder
	// lastKind is that of the last argument.
	lastKind Kind
}

func (t *template) add(arg any) {
	t.lastKind = KindOf(arg)
	parts := []expr.Expr{Needed("Format", arg)}
	if nested, ok := parts[0].(*expr.Template); ok && len(nested.Parts) <= 64 {
		parts = nested.Parts
	}
	for _, part := range parts {
		if literal, ok := part.(*expr.Literal); ok {
			text, _ := convert.Convert(literal.Value, cty.String)
			t.text.WriteString(text.AsString())
		} else {
			t.flush()
			t.parts = append(t.parts, part)
		}
	}
}

func (t *template) flush() {
	if t.text.Len() > 0 {
		t.parts = append(t.parts, Text(t.text.String()))
		t.text.Reset()
	}
}

func (t *template) finish() expr.Expr {
	if len(t.parts) == 0 {
		return Text(t.text.String())
	}
	switch t.flush(); {
	case len(t.parts) > 1:
		return &expr.Template{Parts: t.parts, Pos: Caller()}
	case t.lastKind == StringKind:
		return t.parts[0]
	default:
		return Call("tostring", t.parts[0])
	}
}
