// Package diff prints values, and the differences between them, in the notation of Terraform's plans.
//
// What is marked on either side is hidden on both.
package diff

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

// Symbol is the sign in front of a line, padded to three columns.
type Symbol string

// The symbols.
const (
	Same             Symbol = "   "
	Create           Symbol = "  +"
	Update           Symbol = "  ~"
	Delete           Symbol = "  -"
	Read             Symbol = " <="
	Forget           Symbol = "  ."
	DeleteThenCreate Symbol = "-/+"
	CreateThenDelete Symbol = "+/-"
	CreateThenForget Symbol = "+/."
)

var symbolColors = strings.NewReplacer(
	"+", style.Palette(true).Paint(style.Green, "+"),
	"-", style.Palette(true).Paint(style.Red, "-"),
	".", style.Palette(true).Paint(style.Red, "."),
	"~", style.Palette(true).Paint(style.Yellow, "~"),
	"<=", style.Palette(true).Paint(style.Cyan, "<="),
)

// In returns the symbol in its colours.
func (s Symbol) In(palette style.Palette) string {
	if palette {
		return symbolColors.Replace(string(s))
	}
	return string(s)
}

// Object is a change to one resource. A side on which it does not exist is null.
type Object struct {
	Symbol Symbol
	// Header is what comes before the opening brace.
	Header string
	// Schema may be nil.
	Schema        *schema.Block
	Before, After cty.Value
	ReplacePaths  []cty.Path
	// Whole shows unchanged parts too.
	Whole bool
}

// PrintChange prints a change to a resource.
func PrintChange(w *style.Writer, o Object) {
	p := printer{w: w, gutter: true, whole: o.Whole, skipEmpty: o.Symbol != Update && o.Symbol != Create}
	p.resource(o)
}

// PrintObject prints a stored resource. Its schema may be nil.
func PrintObject(w *style.Writer, header string, block *schema.Block, value cty.Value) {
	p := printer{w: w, whole: true}
	p.resource(Object{Symbol: Same, Header: header, Schema: block, Before: value, After: value})
}

// PrintOutputChange prints a change to an output whose name is padded to width. An absent side is null.
func PrintOutputChange(w *style.Writer, name string, width int, before, after cty.Value) {
	p := printer{w: w, gutter: true, nulls: true}
	change := pair{before: before, after: after}.withoutNulls()
	if !present(change.before) && !present(change.after) {
		change.after = cty.NullVal(cty.DynamicPseudoType)
	}
	p.entry(0, attributeLabel(name), width, change, nil)
}

// PrintValue prints a value as it is, from where the line stands to the line's end.
func PrintValue(w *style.Writer, value cty.Value) {
	p := printer{w: w, whole: true, nulls: true, verbatim: true}
	p.value(0, pair{before: value, after: value}, nil, "")
}

// printer is passed by value where a part of the tree is printed in another way.
type printer struct {
	w *style.Writer
	// gutter leaves room for symbols.
	gutter bool
	// whole shows unchanged parts, and nulls the null attributes of objects.
	whole, nulls bool
	// verbatim leaves JSON in strings as it is.
	verbatim bool
	// skipEmpty hides the empty strings that older providers store in place of null.
	skipEmpty bool
	secrets   secrets
}

func (p printer) resource(o Object) {
	change := pair{o.Before, o.After, o.ReplacePaths}.withoutNulls()
	p.secrets = secretsOf(change)
	p.start(0, o.Symbol)
	p.w.Print(o.Header, " ")
	p.block(0, change, o.Schema)
}

func (p printer) secret(change pair) bool {
	return change.marked() || p.secrets.copiedInto(change.before) || p.secrets.copiedInto(change.after)
}

// start begins a line.
func (p printer) start(depth int, symbol Symbol) {
	for range depth {
		p.w.Print("    ")
	}
	if p.gutter {
		p.w.Print(symbol.In(p.w.Palette), " ")
	}
}

// hidden prints how many unchanged things were left out, if any were.
func (p printer) hidden(depth, n int, noun string) {
	if n > 0 {
		p.start(depth, Same)
		p.w.Line(p.w.Paint(style.Faint, "# ("+style.Count(n, "unchanged "+noun)+" hidden)"))
	}
}

func (p printer) forces(forced bool) string {
	if forced {
		return p.w.Paint(style.Red, " # forces replacement")
	}
	return ""
}

func (p printer) arrow() string { return p.w.Paint(style.Yellow, " -> ") }

func attributeLabel(name string) string {
	plain := name != "" && (name[0] < '0' || name[0] > '9') &&
		!strings.ContainsFunc(name, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	if plain || (hclsyntax.ValidIdentifier(name) && style.Escape(name) == name) {
		return name
	}
	return strconv.Quote(name)
}
