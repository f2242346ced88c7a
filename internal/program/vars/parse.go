package vars

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

const (
	// maxDepth keeps the recursive parsers from exhausting the stack.
	maxDepth = 200

	outOfRange = "a number is out of range"

	hclForm  = `Each line is NAME = VALUE, where the value is a constant such as "text", 3, true, ["a"] or { key = "a" }.`
	jsonForm = `The file is one object, such as {"region": "eu-central-1"}, without comments or trailing commas.`
)

type assignment struct {
	name  string
	value cty.Value
	pos   diag.Pos
}

// parseText reads a value from an argument or the environment: as itself for a
// string, number or bool, and as an HCL constant otherwise.
func parseText(variable *program.Variable, text, origin string) (cty.Value, diag.List) {
	if !utf8.ValidString(text) {
		return cty.NilVal, diag.List{diag.Errorf(variable.Pos, "the value from %s is not UTF-8", origin).
			On("var."+variable.Name, "").Mend("Convert text to UTF-8, and encode other bytes, such as in base64.")}
	}
	if variable.Type.IsPrimitiveType() || variable.Untyped {
		return cty.StringVal(text), nil
	}
	value, cause := constantOf([]byte(text))
	if cause == "" {
		return value, nil
	}
	return cty.NilVal, diag.List{diag.Errorf(variable.Pos, "the value from %s cannot be read: %s", origin, cause).
		On("var."+variable.Name, "").
		Mend(`Write it as in a .tfvars file, and quote it for the shell: '["a", "b"]' or '{ key = "a" }'.`)}
}

func constantOf(text []byte) (value cty.Value, cause string) {
	if tooDeepAt(text) > 0 {
		return cty.NilVal, tooDeep
	}
	expression, problems := hclsyntax.ParseExpression(text, "", hcl.InitialPos)
	if problems.HasErrors() {
		return cty.NilVal, causeOf(problems[0])
	}
	return evaluate(expression)
}

var paddedHeredoc = regexp.MustCompile(`^<<-?\w+[ \t]+\r?\n`)

func parseHCL(path string, text []byte) ([]assignment, diag.List) {
	if err := checkDepth(path, tooDeepAt(text)); err != nil {
		return nil, diag.FromError(err)
	}
	// A heredoc's last line needs a line end, which some editors leave out.
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	file, problems := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	if padded := CheckHeredoc(text, problems); padded != nil {
		return nil, padded
	}
	return assignmentsOf(path, file, problems, hclForm)
}

// CheckHeredoc names a cause of a syntax error that cannot be seen, if it is that of the first.
func CheckHeredoc(text []byte, problems hcl.Diagnostics) diag.List {
	if !problems.HasErrors() || problems[0].Subject == nil {
		return nil
	}
	at := problems[0].Subject
	if !paddedHeredoc.Match(text[min(at.Start.Byte, len(text)):]) {
		return nil
	}
	return diag.List{diag.Errorf(diag.Pos{File: at.Filename, Line: at.Start.Line}, "a heredoc's marker is followed by spaces").
		Mend("End the line right after it.")}
}

func parseJSON(path string, text []byte) ([]assignment, diag.List) {
	if err := checkDepth(path, jsonTooDeepAt(text)); err != nil {
		return nil, diag.FromError(err)
	}
	if !json.Valid(text) {
		return nil, diag.List{invalidJSON(path, text)}
	}
	file, problems := hcljson.Parse(text, path)
	return assignmentsOf(path, file, problems, jsonForm)
}

func assignmentsOf(path string, file *hcl.File, syntax hcl.Diagnostics, form string) ([]assignment, diag.List) {
	var attributes hcl.Attributes
	if !syntax.HasErrors() {
		attributes, syntax = file.Body.JustAttributes()
	}
	if syntax.HasErrors() {
		// Later syntax errors mostly follow from the first.
		pos := diag.Pos{File: path}
		if subject := syntax[0].Subject; subject != nil {
			pos.Line = subject.Start.Line
		}
		return nil, diag.List{diag.Errorf(pos, "%s", causeOf(syntax[0])).Mend("%s", form)}
	}
	var assignments []assignment
	var problems diag.List
	byPlace := func(a, b *hcl.Attribute) int { return cmp.Compare(a.Range.Start.Byte, b.Range.Start.Byte) }
	for _, attribute := range slices.SortedFunc(maps.Values(attributes), byPlace) {
		pos := diag.Pos{File: path, Line: attribute.Range.Start.Line}
		value, cause := evaluate(attribute.Expr)
		if cause != "" {
			problems = append(problems, diag.Errorf(pos, "%s", cause).On("var."+attribute.Name, "").Mend("%s", form))
			continue
		}
		assignments = append(assignments, assignment{attribute.Name, value, pos})
	}
	return assignments, problems
}

func evaluate(expression hcl.Expression) (value cty.Value, cause string) {
	if native, ok := expression.(hclsyntax.Expression); ok && hasHugeLiteral(native) {
		return cty.NilVal, outOfRange
	}
	value, problems := expression.Value(nil)
	if problems.HasErrors() {
		return cty.NilVal, causeOf(problems[0])
	}
	if funcs.CheckNumbers(value) != nil {
		return cty.NilVal, outOfRange
	}
	return value, ""
}

// hasHugeLiteral finds the numbers that a template or a conditional would spell out.
func hasHugeLiteral(expression hclsyntax.Expression) (found bool) {
	_ = hclsyntax.VisitAll(expression, func(node hclsyntax.Node) hcl.Diagnostics {
		literal, ok := node.(*hclsyntax.LiteralValueExpr)
		found = found || ok && funcs.CheckNumber(literal.Val) != nil
		return nil
	})
	return found
}

// causeOf leaves out the detail, which may quote the input.
func causeOf(problem *hcl.Diagnostic) string {
	switch summary := problem.Summary; {
	case summary == "Variables not allowed":
		return "text needs double quotes around it, and a literal ${ is written $${"
	case summary == "Invalid character":
		return "invalid character: only straight double quotes, spaces and LF or CRLF line ends are understood"
	case summary == "Invalid escape sequence":
		return `invalid escape sequence: a backslash is written \\`
	case summary == "Invalid multi-line string":
		return "a quoted string is not closed on its line"
	case summary == "Attribute redefined" || summary == "Duplicate attribute definition":
		return "this variable is set twice in the file"
	case strings.HasSuffix(summary, " block"):
		return "a block is not allowed here: an equals sign may be missing"
	default:
		return strings.ToLower(summary[:1]) + summary[1:]
	}
}

func invalidJSON(path string, text []byte) diag.Diagnostic {
	pos, cause := diag.Pos{File: path}, "invalid JSON"
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		before := text[:max(syntax.Offset-1, 0)]
		pos.Line = lineAfter(before)
		cause = fmt.Sprintf("invalid JSON at column %d", len(before)-bytes.LastIndexByte(before, '\n'))
		if strings.Contains(syntax.Error(), "end of JSON input") {
			cause = "the JSON ends too early"
		}
	}
	return diag.Errorf(pos, "%s", cause).Mend("%s", jsonForm)
}

func lineAfter(text []byte) int { return bytes.Count(text, []byte("\n")) + 1 }

var tooDeep = fmt.Sprintf("a value is nested more than %d levels deep", maxDepth)

// CheckNesting refuses a file of either syntax that would exhaust the parser's stack.
func CheckNesting(path string, text []byte) error {
	if strings.HasSuffix(path, ".json") {
		return checkDepth(path, jsonTooDeepAt(text))
	}
	return checkDepth(path, tooDeepAt(text))
}

func checkDepth(path string, tooDeepLine int) error {
	if tooDeepLine > 0 {
		return diag.Errorf(diag.Pos{File: path, Line: tooDeepLine}, "%s", tooDeep)
	}
	return nil
}

// tooDeepAt returns the line on which HCL nests too deeply, or 0. Operators
// count as levels until their item ends, since they nest in the syntax tree.
func tooDeepAt(text []byte) int {
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos)
	depth, floors := 0, []int{0}
	previous := hclsyntax.TokenNil
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
			floors = append(floors, depth)
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			if last := len(floors) - 1; last > 0 {
				depth, floors = floors[last]-1, floors[:last]
			}
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			depth = floors[len(floors)-1]
		case hclsyntax.TokenMinus:
			if previous != hclsyntax.TokenColon {
				depth++
			}
		case hclsyntax.TokenBang, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
			hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual,
			hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
			depth++
		}
		if previous = token.Type; depth > maxDepth {
			return token.Range.Start.Line
		}
	}
	return 0
}

// jsonTooDeepAt returns the line on which JSON nests too deeply, or 0.
func jsonTooDeepAt(text []byte) int {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	for depth := 0; depth <= maxDepth; {
		token, err := decoder.Token()
		switch {
		case err != nil:
			return 0
		case token == json.Delim('{') || token == json.Delim('['):
			depth++
		case token == json.Delim('}') || token == json.Delim(']'):
			depth--
		}
	}
	return lineAfter(text[:decoder.InputOffset()])
}
