package funcs

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func predicate(parameter string, test func(text, part string) bool) function.Function {
	return plain(cty.Bool, func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
	}, stringParameters("str", parameter)...)
}

// startsWith can be decided for an unknown string whose beginning is known.
var startsWith = plain(cty.Bool, func(args []cty.Value) (cty.Value, error) {
	holds := strings.HasPrefix(args[0].Range().StringPrefix(), args[1].AsString())
	if !holds && !args[0].IsKnown() {
		return cty.UnknownVal(cty.Bool), nil
	}
	return cty.BoolVal(holds), nil
}, function.Parameter{Name: "str", Type: cty.String, AllowUnknown: true}, function.Parameter{Name: "prefix", Type: cty.String})

// Pattern returns what stands between the slashes of a search string, which replace takes for a regular expression.
func Pattern(search string) (pattern string, ok bool) {
	if len(search) > 1 && strings.HasPrefix(search, "/") && strings.HasSuffix(search, "/") {
		return search[1 : len(search)-1], true
	}
	return "", false
}

var replace = plain(cty.String, func(args []cty.Value) (cty.Value, error) {
	text, search, replacement := args[0].AsString(), args[1].AsString(), args[2].AsString()
	pattern, ok := Pattern(search)
	if !ok {
		if err := checkGrowth(len(text), strings.Count(text, search), len(replacement)-len(search)); err != nil {
			return cty.NilVal, err
		}
		return cty.StringVal(strings.ReplaceAll(text, search, replacement)), nil
	}
	matcher, err := regexp.Compile(pattern)
	if err != nil {
		return cty.NilVal, err
	}
	// Each $ may repeat the match.
	size, repeats := len(text), strings.Count(replacement, "$")
	if (len(text)+1)*(len(replacement)+1) > MaxText {
		matcher.ReplaceAllStringFunc(text, func(match string) string {
			size += len(replacement) + (repeats-1)*len(match)
			return ""
		})
	}
	if err := checkGrowth(len(text), 1, size-len(text)); err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(matcher.ReplaceAllString(text, replacement)), nil
}, stringParameters("str", "substr", "replace")...)

var indent = guarded(stdlib.IndentFunc, func(args []cty.Value) error {
	spaces, _ := args[0].AsBigFloat().Int64()
	text := args[1].AsString()
	return checkGrowth(len(text), max(1, strings.Count(text, "\n")), int(min(spaces, MaxText+1)))
})

var join = guarded(stdlib.JoinFunc, func(args []cty.Value) error {
	elements := 0
	for _, list := range args[1:] {
		elements += list.LengthInt()
	}
	return checkGrowth(0, elements-1, len(args[0].AsString()))
})

var verbWithWidth = regexp.MustCompile(`%(?:%|[-+# 0]*(\d*)(?:\.(\d*))?)`)

// checkWidths bounds the padding that the verbs of format and formatlist ask for.
func checkWidths(args []cty.Value) error {
	padding, results := 0, 1
	for _, verb := range verbWithWidth.FindAllStringSubmatch(args[0].AsString(), -1) {
		for _, digits := range verb[1:] {
			width, _ := strconv.Atoi(digits) // Too many digits give the greatest int.
			padding += min(width, MaxText+1)
		}
	}
	for _, arg := range args[1:] {
		if sequence(arg.Type()) {
			results = max(results, arg.LengthInt())
		}
	}
	return checkGrowth(0, results, padding)
}
