package govalue

import (
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Scalar returns the literal for a Go string, number or bool, and nil for anything else.
func Scalar(v any) expr.Expr { return ScalarValue(reflect.ValueOf(v)) }

func ScalarValue(v reflect.Value) expr.Expr {
	switch {
	case v.Kind() == reflect.String:
		return Text(v.String())
	case v.Kind() == reflect.Bool:
		return &expr.Literal{Value: cty.BoolVal(v.Bool())}
	case v.CanInt():
		return number(strconv.FormatInt(v.Int(), 10))
	case v.CanUint():
		return number(strconv.FormatUint(v.Uint(), 10))
	case !v.CanFloat():
		return nil
	case math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0):
		return Invalid("a number must be finite", "Check the calculation that gave NaN or an infinity.")
	case v.Float() == 0:
		return number("0")
	default:
		return number(strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()))
	}
}

// number goes through the digits, which gives the value and the precision that HCL would read.
func number(digits string) expr.Expr {
	value, err := cty.ParseNumberVal(digits)
	if err != nil {
		return Invalid("the number is out of range", "Pass it as a string.")
	}
	return &expr.Literal{Value: value}
}

// Text returns the literal for a string.
func Text(text string) expr.Expr {
	if problem := CheckText(text); problem != nil {
		return problem
	}
	return &expr.Literal{Value: cty.StringVal(text)}
}

func CheckText(text string) expr.Expr {
	switch {
	case strings.Contains(text, printedDigits):
		return Invalid(printedSummary, printedMend)
	case !utf8.ValidString(text):
		return Invalid("the text is not valid UTF-8", "Providers take only text: encode other data, for example as base64.")
	default:
		return nil
	}
}

// Keyed makes an object of items, which it sorts, or an Invalid if a key is unfit.
func Keyed(items []expr.Item) expr.Expr {
	for i := range items {
		if problem := CheckText(items[i].Key); problem != nil {
			return problem
		}
		items[i].Key = cty.NormalizeString(items[i].Key)
	}
	sortItems(items)
	for i := 1; i < len(items); i++ {
		if items[i].Key == items[i-1].Key {
			return Invalid("the key "+strconv.Quote(items[i].Key)+" is there twice",
				"Keys are compared in Unicode's normal form C. Rename one of them.")
		}
	}
	return &expr.Object{Items: items}
}

// known returns the value of a literal that is not null.
func known(e expr.Expr, t cty.Type) (cty.Value, bool) {
	if literal, ok := e.(*expr.Literal); ok && literal.Value.Type() == t && !literal.Value.IsNull() {
		return literal.Value, true
	}
	return cty.NilVal, false
}

// KnownText returns the text of a string literal.
func KnownText(e expr.Expr) (string, bool) {
	if value, ok := known(e, cty.String); ok {
		return value.AsString(), true
	}
	return "", false
}
