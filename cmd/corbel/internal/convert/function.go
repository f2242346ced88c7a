package convert

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
	"github.com/corbel-iac/corbel/internal/provider"
)

// signatures holds the functions of infra that are HCL's own, as "GO_NAME PARAMETERS RESULT". Each letter is one of
// letterTypes. S and N take values of plain Go too.
var signatures = func() map[string][]string {
	byName := map[string][]string{}
	for entry := range strings.SplitSeq(`Abs n n, Ceil n n, Floor n n, Signum n n, Log NN n, Max NN n, Min NN n, Pow NN n, ParseInt SN n,
		Sum m n, Range NN m, Chomp s s, EndsWith sS b, StartsWith sS b, StrContains sS b, Indent Ns s, Join Sl s, Lower s s, Upper s s,
		Title s s, Split Ss l, StrRev s s, Substr sNN s, Trim sS s, TrimPrefix sS s, TrimSuffix sS s, TrimSpace s s, AllTrue f b,
		AnyTrue f b, Compact l l, Sort l l, Base64Decode S s, Base64Encode S s, Base64Gzip S s, URLEncode S s, JSONDecode S a,
		YAMLDecode S a, CSVDecode S t, Base64SHA256 S s, Base64SHA512 S s, MD5 S s, SHA1 S s, SHA256 S s, SHA512 S s, UUIDv5 SS s,
		CIDRHost SN s, CIDRNetmask S s, CIDRSubnet SNN s, Basename S s, Dirname S s, File S s, FileBase64 S s, FileBase64SHA256 S s,
		FileExists S b, FileMD5 S s, FileSet SS l, FileSHA1 S s, FileSHA256 S s, PathExpand S s, FormatDate SS s, TimeAdd SS s,
		TimeCmp SS n, ToNumber S n, ToBool S b`, ",") {
		parts := strings.Fields(entry)
		byName[strings.ToLower(parts[0])] = parts
	}
	return byName
}()

var letterTypes = map[byte]*goType{
	's': stringType, 'S': stringType, 'n': numberType, 'N': numberType, 'b': boolType, 'a': anyType,
	'l': listOf(stringType), 'm': listOf(numberType), 'f': listOf(boolType), 't': listOf(mapOf(stringType)),
}

func mayGiveSet(function string) bool {
	result := funcs.Named(function).Result
	return result == funcs.MayBeSet || result == funcs.AnArgument
}

// invocation is a call that is being written. Its methods return the zero code where infra has no function that means the same.
type invocation struct {
	*printer
	*expr.Call
	want want
}

func (p *printer) call(e *expr.Call, w want) code {
	in := invocation{p, e, w}
	if e.Provider != nil {
		return in.ofProvider()
	}
	if e.Spread {
		return p.verbatim(e, p.guess(e, w))
	}
	if len(e.Args) > 0 {
		for _, way := range []func() code{in.listed, in.onText, in.onValues, in.onList, in.onMap} {
			if c := way(); c.t != nil {
				return c
			}
		}
	}
	return in.byName(p.guess(e, w))
}

// byName calls a function that infra has no form of.
func (in invocation) byName(t *goType) code {
	args := []string{strconv.Quote(in.Name)}
	for i, arg := range in.Args {
		args = append(args, in.dynamic(arg, in.use(i)))
	}
	return code{text: apply("tf.Call["+in.spell(t)+"]", args...), t: t}
}

func (in invocation) use(i int) proof.Use { return in.want.Argument(in.Call, i) }

func (in invocation) argument(i int, t *goType) code { return in.as(in.Args[i], t, in.use(i)) }

// all writes the call of a function of infra whose arguments have one type.
func (in invocation) all(function string, of, result *goType) code {
	args := make([]string, len(in.Args))
	for i := range args {
		args[i] = in.argument(i, of).text
	}
	return in.infra(function, result, args...)
}

func (in invocation) infra(function string, result *goType, args ...string) code {
	return code{text: apply("infra."+function, args...), t: result}
}

func (in invocation) listed() code {
	signature := signatures[in.Name]
	if signature == nil || len(signature[1]) != len(in.Args) {
		return code{}
	}
	args := make([]string, len(in.Args))
	for i, letter := range []byte(signature[1]) {
		arg := in.argument(i, letterTypes[letter])
		if args[i] = arg.text; letter < 'a' {
			args[i] = arg.bare()
		}
	}
	return in.infra(signature[0], letterTypes[signature[2][0]], args...)
}

func (in invocation) onText() code {
	count := len(in.Args)
	first, firstIsText := proof.TextOf(in.Args[0])
	switch values, _ := at(in.Args, 1).(*expr.Object); {
	case in.Name == "format" && len(proof.Formatted(in.Call)) > 3, in.Name == "format" && proof.Formatted(in.Call) != nil && first != "%s":
		return in.template(proof.Formatted(in.Call), in.want.Use)
	case in.Name == "format" && firstIsText && count == 2 && in.natural(in.Args[1]).kind == numberKind && proof.Formatted(in.Call) == nil:
		return in.infra("FormatNumber", stringType, quote(first), in.argument(1, numberType).text)
	case in.Name == "replace" && count == 3:
		return in.replace()
	case in.Name == "regex" && count == 2, in.Name == "regexall" && count == 2:
		t := in.inferred(in.types.Of(in.Call, in.forEach))
		function, match := "Regex", t
		if in.Name == "regexall" && t.kind == listKind {
			function, match = "RegexAll", t.element
		}
		if match.is(stringType) || match.is(listOf(stringType)) || match.is(mapOf(stringType)) {
			return in.infra(function+"["+in.spell(match)+"]", t, in.argument(0, stringType).bare(), in.argument(1, stringType).text)
		}
	case (in.Name == "jsonencode" || in.Name == "yamlencode") && count == 1:
		return in.infra(strings.ToUpper(in.Name[:4])+"Encode", stringType, in.dynamic(in.Args[0], in.use(0)))
	case in.Name == "templatefile" && count == 2 && values != nil && (in.want.Type == cty.String || in.unit.kind == "local" && !in.unit.named):
		return in.infra("TemplateFile", stringType, in.argument(0, stringType).bare(), in.dynamic(values, in.use(1)))
	case in.Name == "tostring" && count == 1 && in.natural(in.Args[0]).scalar():
		return in.all("ToString", in.natural(in.Args[0]), stringType)
	}
	return code{}
}

func (in invocation) replace() code {
	old, known := proof.TextOf(in.Args[1])
	if !known {
		return code{}
	}
	function := "Replace"
	if pattern, slashed := funcs.Pattern(old); slashed {
		function, old = "ReplaceRegex", pattern
	}
	return in.infra(function, stringType, in.argument(0, stringType).text, quote(old), in.argument(2, stringType).bare())
}

func (in invocation) onValues() code {
	switch first := in.natural(in.Args[0]); {
	case in.Name == "can" && len(in.Args) == 1:
		return in.infra("Can", boolType, in.value(in.Args[0], in.use(0)))
	case in.Name == "try" && len(in.Args) > 1:
		return in.try()
	case in.Name == "coalesce":
		if t := in.either(want{}, in.Args...); t.value() && !t.mixed() && !slices.ContainsFunc(in.Args, proof.IsNull) {
			return in.all("Coalesce", t, t)
		}
	case len(in.Args) != 1:
	case in.Name == "sensitive" && first.value():
		if in.secretIn(in.Args[0]) != nil {
			return in.argument(0, first)
		}
		return code{text: apply("tf.Sensitive", in.argument(0, first).text), t: first}
	case in.Name == "nonsensitive" && (first.scalar() || first.kind == anyKind):
		return in.all("Nonsensitive", first, first)
	case in.Name == "length" && (first.kind == stringKind || first.kind == listKind || first.kind == mapKind):
		return in.all(map[kind]string{stringKind: "Length", listKind: "Len", mapKind: "LenMap"}[first.kind], first, numberType)
	}
	return code{}
}

func (in invocation) try() code {
	t := in.either(in.want, in.Args...)
	if !t.value() || len(in.Args) > 3 {
		return in.byName(t)
	}
	last := len(in.Args) - 1
	text := in.argument(last, t).text
	if proof.IsNull(in.Args[last]) && t.structure == nil {
		text = in.spell(t) + "{}"
	}
	for i := last - 1; i >= 0; i-- {
		if tried := in.argument(i, t); tried.member != nil {
			text = apply("tf.GetOr", tried.member[0], tried.member[1], text)
		} else {
			text = apply("infra.Try", tried.text, text)
		}
	}
	return code{text: text, t: t}
}

// ofProvider calls the function that the provider's bindings have.
func (in invocation) ofProvider() code {
	pkg := find(in.providers, func(pkg *providerPackage) bool { return pkg.Source.Matches(in.Provider.Source) })
	if in.Spread || pkg == nil {
		return in.refuse("Go cannot spread the arguments of %s", in.Name)
	}
	t := in.guess(in.Call, in.want)
	args := []string{strconv.Quote(in.ProviderFunction())}
	for i, arg := range in.Args {
		args = append(args, in.value(arg, in.use(i)))
	}
	signature := pkg.Schema.Functions[in.ProviderFunction()]
	if signature != nil && signature.Variadic == nil && signature.Result.IsPrimitiveType() && len(signature.Parameters) == len(in.Args) &&
		!slices.ContainsFunc(signature.Parameters, func(p provider.Parameter) bool { return !p.Type.IsPrimitiveType() }) {
		for i, parameter := range signature.Parameters {
			of, _ := in.declared(parameter.Type, nil, "")
			args[i+1] = in.argument(i, of).text
		}
		t, _ = in.declared(signature.Result, nil, "")
		return code{text: apply(pkg.name+"."+pkg.function(in.ProviderFunction()), args[1:]...), t: t}
	}
	return in.infra("ProviderFunction["+pkg.name+".Provider, "+in.spell(t)+"]", t, args...)
}
