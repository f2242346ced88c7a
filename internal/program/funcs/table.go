// Package funcs defines the Terraform functions that programs can call.
package funcs

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-cty-funcs/collection"
	"github.com/hashicorp/go-cty-funcs/uuid"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// Table returns every function by its Terraform name. Those that read files resolve relative paths against dir.
func Table(dir string) map[string]function.Function {
	files, toBase64 := directory(dir), base64.StdEncoding.EncodeToString
	return map[string]function.Function{
		"abs":      stdlib.AbsoluteFunc,
		"ceil":     stdlib.CeilFunc,
		"floor":    stdlib.FloorFunc,
		"log":      stdlib.LogFunc,
		"max":      stdlib.MaxFunc,
		"min":      stdlib.MinFunc,
		"parseint": stdlib.ParseIntFunc,
		"pow":      stdlib.PowFunc,
		"signum":   stdlib.SignumFunc,
		"sum":      sum,

		"chomp":       stdlib.ChompFunc,
		"endswith":    predicate("suffix", strings.HasSuffix),
		"format":      stdlib.FormatFunc,
		"formatlist":  stdlib.FormatListFunc,
		"indent":      stdlib.IndentFunc,
		"join":        stdlib.JoinFunc,
		"lower":       stdlib.LowerFunc,
		"regex":       stdlib.RegexFunc,
		"regexall":    stdlib.RegexAllFunc,
		"replace":     replace,
		"split":       stdlib.SplitFunc,
		"startswith":  startsWith,
		"strcontains": predicate("substr", strings.Contains),
		"strrev":      stdlib.ReverseFunc,
		"substr":      stdlib.SubstrFunc,
		"title":       stdlib.TitleFunc,
		"trim":        stdlib.TrimFunc,
		"trimprefix":  stdlib.TrimPrefixFunc,
		"trimspace":   stdlib.TrimSpaceFunc,
		"trimsuffix":  stdlib.TrimSuffixFunc,
		"upper":       stdlib.UpperFunc,
		"urlencode":   mapping("str", url.QueryEscape),

		"alltrue":         quantifier(false),
		"anytrue":         quantifier(true),
		"chunklist":       stdlib.ChunklistFunc,
		"coalesce":        neverNull(collection.CoalesceFunc),
		"coalescelist":    stdlib.CoalesceListFunc,
		"compact":         stdlib.CompactFunc,
		"concat":          stdlib.ConcatFunc,
		"contains":        contains,
		"distinct":        stdlib.DistinctFunc,
		"element":         stdlib.ElementFunc,
		"flatten":         stdlib.FlattenFunc,
		"index":           index,
		"keys":            stdlib.KeysFunc,
		"length":          length,
		"lookup":          lookup,
		"merge":           stdlib.MergeFunc,
		"one":             one,
		"range":           stdlib.RangeFunc,
		"reverse":         stdlib.ReverseListFunc,
		"setintersection": stdlib.SetIntersectionFunc,
		"setproduct":      stdlib.SetProductFunc,
		"setsubtract":     stdlib.SetSubtractFunc,
		"setunion":        stdlib.SetUnionFunc,
		"slice":           stdlib.SliceFunc,
		"sort":            stdlib.SortFunc,
		"transpose":       transpose,
		"values":          stdlib.ValuesFunc,
		"zipmap":          stdlib.ZipmapFunc,

		"can":          tryfunc.CanFunc,
		"nonsensitive": nonsensitive,
		"sensitive":    sensitive,
		"tobool":       conversion(cty.Bool),
		"tolist":       conversion(cty.List(cty.DynamicPseudoType)),
		"tomap":        conversion(cty.Map(cty.DynamicPseudoType)),
		"tonumber":     conversion(cty.Number),
		"toset":        conversion(cty.Set(cty.DynamicPseudoType)),
		"tostring":     conversion(cty.String),
		"try":          tryfunc.TryFunc,

		"base64decode": textual(base64Decode, "str"),
		"base64encode": mapping("str", func(text string) string { return toBase64([]byte(text)) }),
		"base64gzip":   textual(base64Gzip, "str"),
		"csvdecode":    stdlib.CSVDecodeFunc,
		"jsondecode":   stdlib.JSONDecodeFunc,
		"jsonencode":   stdlib.JSONEncodeFunc,
		"yamldecode":   yaml.YAMLDecodeFunc,
		"yamlencode":   yaml.YAMLEncodeFunc,

		"base64sha256": digest{sha256.New, toBase64}.ofText(),
		"base64sha512": digest{sha512.New, toBase64}.ofText(),
		"md5":          digest{md5.New, hex.EncodeToString}.ofText(),
		"sha1":         digest{sha1.New, hex.EncodeToString}.ofText(),
		"sha256":       digest{sha256.New, hex.EncodeToString}.ofText(),
		"sha512":       digest{sha512.New, hex.EncodeToString}.ofText(),
		"uuidv5":       neverNull(uuid.V5Func),

		"cidrhost":    cidrHost,
		"cidrnetmask": textual(cidrNetmask, "prefix"),
		"cidrsubnet":  cidrSubnet,
		"cidrsubnets": cidrSubnets,

		"basename":         mapping("path", filepath.Base),
		"dirname":          mapping("path", filepath.Dir),
		"file":             textual(files.text, "path"),
		"filebase64":       textual(files.base64, "path"),
		"filebase64sha256": digest{sha256.New, toBase64}.ofFile(files),
		"fileexists":       plain(cty.Bool, files.exists, stringParameters("path")...),
		"filemd5":          digest{md5.New, hex.EncodeToString}.ofFile(files),
		"fileset":          plain(cty.Set(cty.String), files.matching, stringParameters("path", "pattern")...),
		"filesha1":         digest{sha1.New, hex.EncodeToString}.ofFile(files),
		"filesha256":       digest{sha256.New, hex.EncodeToString}.ofFile(files),
		"pathexpand":       textual(expandHome, "path"),

		"formatdate": stdlib.FormatDateFunc,
		"timeadd":    stdlib.TimeAddFunc,
		"timecmp":    timeCompare,
	}
}

// plain defines a function that sees only known arguments without marks, and never returns null.
func plain(result cty.Type, compute func([]cty.Value) (cty.Value, error), parameters ...function.Parameter) function.Function {
	return function.New(&function.Spec{
		Params:       parameters,
		Type:         function.StaticReturnType(result),
		RefineResult: notNull,
		Impl:         func(args []cty.Value, _ cty.Type) (cty.Value, error) { return compute(args) },
	})
}

// neverNull adds to f that even an unknown result is not null, so that a test for null can be planned.
func neverNull(f function.Function) function.Function {
	return function.New(&function.Spec{
		Params:       f.Params(),
		VarParam:     f.VarParam(),
		Type:         f.ReturnTypeForValues,
		RefineResult: notNull,
		Impl:         func(args []cty.Value, _ cty.Type) (cty.Value, error) { return f.Call(args) },
	})
}

func notNull(b *cty.RefinementBuilder) *cty.RefinementBuilder { return b.NotNull() }

func stringParameters(names ...string) []function.Parameter {
	parameters := make([]function.Parameter, len(names))
	for i, name := range names {
		parameters[i] = function.Parameter{Name: name, Type: cty.String}
	}
	return parameters
}
