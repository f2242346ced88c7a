package funcs

import (
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/corbel-iac/corbel/internal/pack"
)

// textual defines a function from one string to another.
func textual(compute func(string) (string, error), parameter string) function.Function {
	return plain(cty.String, func(args []cty.Value) (cty.Value, error) {
		result, err := compute(args[0].AsString())
		return cty.StringVal(result), err
	}, stringParameters(parameter)...)
}

// mapping is textual for what cannot fail.
func mapping(parameter string, compute func(string) string) function.Function {
	return textual(func(text string) (string, error) { return compute(text), nil }, parameter)
}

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

// replace reads a search string between slashes as a regular expression.
var replace = plain(cty.String, func(args []cty.Value) (cty.Value, error) {
	if search := args[1].AsString(); len(search) > 1 && strings.HasPrefix(search, "/") && strings.HasSuffix(search, "/") {
		return stdlib.RegexReplace(args[0], cty.StringVal(search[1:len(search)-1]), args[2])
	}
	return stdlib.Replace(args[0], args[1], args[2])
}, stringParameters("str", "substr", "replace")...)

// base64Decode is not taken from go-cty-funcs, whose version logs what it decoded.
func base64Decode(text string) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err == nil && !utf8.Valid(decoded) {
		err = errors.New("the decoded bytes are not UTF-8 text")
	}
	return string(decoded), err
}

func base64Gzip(text string) (string, error) {
	return base64.StdEncoding.EncodeToString(pack.Gzip([]byte(text))), nil
}

// digest is a hash and the way to spell its sum.
type digest struct {
	hash  func() hash.Hash
	spell func([]byte) string
}

func (d digest) of(content io.Reader) (string, error) {
	state := d.hash()
	_, err := io.Copy(state, content)
	return d.spell(state.Sum(nil)), err
}

func (d digest) ofText() function.Function {
	return textual(func(text string) (string, error) { return d.of(strings.NewReader(text)) }, "str")
}

func (d digest) ofFile(files directory) function.Function {
	return textual(func(path string) (string, error) { return files.read(path, d.of) }, "path")
}

var timeCompare = plain(cty.Number, func(args []cty.Value) (cty.Value, error) {
	var times [2]time.Time
	for i, arg := range args {
		var err error
		if times[i], err = time.Parse(time.RFC3339, arg.AsString()); err != nil {
			return cty.NilVal, function.NewArgError(i, fmt.Errorf("not an RFC 3339 timestamp: %w", err))
		}
	}
	return cty.NumberIntVal(int64(times[0].Compare(times[1]))), nil
}, stringParameters("timestamp_a", "timestamp_b")...)
