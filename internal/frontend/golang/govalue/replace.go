package govalue

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// Glue holds the literals that we add to the user's, which are no secret wherever they end up.
var Glue = map[expr.Expr]bool{}

func glueText(text string) expr.Expr {
	literal := &expr.Literal{Value: cty.StringVal(text)}
	Glue[literal] = true
	return literal
}

var (
	slash                           = glueText("/")
	startQuoting, endQuoting        = glueText(`/\Q`), glueText(`\E/`)
	quotingEnder, quotedEnder       = glueText(`\E`), glueText(`\E\\E\Q`)
	groupReference, plainDollarSign = glueText("$"), glueText("$$")
)

// Replace takes old as text, although HCL's function takes it for a pattern if it stands between slashes.
func Replace(text, old, replacement expr.Expr) expr.Expr {
	search, constant := KnownText(old)
	if secret, ok := old.(*expr.Secret); ok {
		search = secret.Value.AsString()
	} else if !constant && mayStandBetweenSlashes(old) {
		pattern := &expr.Template{Parts: []expr.Expr{startQuoting, Call("replace", old, quotingEnder, quotedEnder), endQuoting}, Pos: Caller()}
		if plain, ok := KnownText(replacement); !ok || strings.Contains(plain, "$") {
			replacement = Call("replace", replacement, groupReference, plainDollarSign)
		}
		return Call("replace", text, pattern, replacement)
	}
	switch pattern, slashed := funcs.Pattern(search); {
	case !slashed:
		return Call("replace", text, old, replacement)
	case constant && isClearlyPattern(pattern):
		return Invalid(fmt.Sprintf("Replace takes %q as plain text, but it looks like a regular expression", search),
			"Use infra.ReplaceRegex, without the slashes. If it is text, pass that function regexp.QuoteMeta of it.")
	default:
		return Call("join", replacement, Call("split", old, text))
	}
}

func mayStandBetweenSlashes(e expr.Expr) bool {
	if template, ok := e.(*expr.Template); ok {
		first, startKnown := KnownText(template.Parts[0])
		last, endKnown := KnownText(template.Parts[len(template.Parts)-1])
		return (!startKnown || strings.HasPrefix(first, "/")) && (!endKnown || strings.HasSuffix(last, "/"))
	}
	return true
}

// isClearlyPattern passes over dots, which paths are full of.
func isClearlyPattern(pattern string) bool {
	_, err := regexp.Compile(pattern)
	return err == nil && (strings.ContainsAny(pattern, `\[(|^*+?`) || strings.HasSuffix(pattern, "$") || countedRepeat.MatchString(pattern))
}

var countedRepeat = regexp.MustCompile(`.\{\d+,?\d*\}`)

// ReplaceRegex replaces the matches of a pattern.
func ReplaceRegex(text, pattern, replacement expr.Expr) expr.Expr {
	literal, constant := KnownText(pattern)
	if !constant {
		return Call("replace", text, &expr.Template{Parts: []expr.Expr{slash, pattern, slash}, Pos: Caller()}, replacement)
	}
	if _, err := regexp.Compile(literal); err != nil {
		return Invalid(err.Error(), "The syntax is that of Go's package regexp.")
	}
	return Call("replace", text, Text("/"+literal+"/"), replacement)
}
