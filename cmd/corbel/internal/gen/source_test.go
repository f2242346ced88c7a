package gen_test

import (
	"flag"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/gen"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// everyShape has each kind of attribute and block once.
func everyShape() gen.Bindings {
	pair := cty.Object(map[string]cty.Type{"key": cty.String, "ports": cty.Set(cty.Number)})
	required := &schema.Block{Attributes: attributes{"name": {Type: cty.String, Required: true}}}
	nested := func(nesting schema.Nesting, least, most int) *schema.NestedBlock {
		return &schema.NestedBlock{Block: required, Nesting: nesting, MinItems: least, MaxItems: most}
	}
	return acme(map[string]*schema.Block{"acme_thing": {
		Description: "A thing.\n\nIt has everything.",
		Attributes: attributes{
			"id":       {Type: cty.String, Computed: true},
			"name":     {Type: cty.String, Required: true, Description: "What it is called."},
			"size":     {Type: cty.Number, Optional: true, Computed: true},
			"legacy":   {Type: cty.Bool, Optional: true, Deprecated: true},
			"password": {Type: cty.String, Optional: true, Sensitive: true, WriteOnly: true},
			"zones":    {Type: cty.Set(cty.String), Optional: true},
			"matrix":   {Type: cty.Map(cty.List(cty.Number)), Optional: true},
			"manifest": {Type: cty.DynamicPseudoType, Optional: true},
			"tuple":    {Type: cty.Tuple([]cty.Type{cty.String, cty.Bool}), Optional: true},
			"odd_keys": {Type: cty.Object(map[string]cty.Type{"a,b": cty.String}), Optional: true},
			"pair":     {Type: pair, Optional: true},
			"pairs":    {Type: cty.Set(pair), Optional: true},
			"seen":     {Type: cty.List(pair), Computed: true},
			"owner":    {Nested: nested(schema.Single, 0, 0), Required: true},
			"members":  {Nested: nested(schema.Set, 0, 0), Optional: true},
			"status":   {Nested: nested(schema.Map, 0, 0), Computed: true},
		},
		Blocks: blocks{
			"single":     nested(schema.Single, 0, 0),
			"group":      nested(schema.Group, 0, 0),
			"labelled":   nested(schema.Map, 0, 0),
			"one_listed": nested(schema.List, 1, 1),
			"one_in_set": nested(schema.Set, 0, 1),
			"some":       nested(schema.List, 2, 5),
			"many":       nested(schema.Set, 0, 0),
			"empty":      listOf(&schema.Block{Deprecated: true}),
		},
	}})
}

// A change to a tag or a type in the golden files needs a new version of the tag format.
func TestEveryShape(t *testing.T) {
	compile(t, everyShape())
	for range 5 { // maps are walked in another order each time
		for name, source := range contents(t, write(t, everyShape())) {
			golden := filepath.Join("testdata", name+".golden")
			if *update {
				require.NoError(t, os.WriteFile(golden, []byte(source), 0o644))
			}
			want, err := os.ReadFile(golden)
			require.NoError(t, err)
			require.Equal(t, string(want), source)
		}
	}
}

func TestDescriptionsChangeOnlyComments(t *testing.T) {
	bare := everyShape()
	bare.Descriptions = false
	with, without := contents(t, write(t, everyShape()))["thing_gen.go"], contents(t, write(t, bare))["thing_gen.go"]
	assert.NotContains(t, without, "What it is called")
	assert.Equal(t, code(with), code(without))
}

func code(source string) (lines []string) {
	for line := range strings.Lines(source) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "//") {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestAnyDescriptionStaysAComment(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"\n", "\n", "\n\n", "\r", "\r\n", " ", "\t", "    ", "\x00", "\x1b[31m", "\ufeff", "\u202e", "\u2028", "\xff",
		"*/", "/*", "//", "`", "``", "''", "```", `"`, "}", "func init() { panic(1) }", "go:build ignore", "+build ignore",
		"go:generate false", "line a.go:1", "# Title", "Title", "- item", "* item", "1. item", "[a]: https://example.com",
		"[a]", "word", strings.Repeat("long ", 19), strings.Repeat("x", 120),
	})
	described := func(text string) gen.Bindings {
		return acme(map[string]*schema.Block{"acme_thing": {
			Description: text,
			Attributes:  attributes{"name": {Type: cty.String, Optional: true, Deprecated: true, Description: text}},
		}})
	}
	want := code(contents(t, write(t, described("")))["thing_gen.go"])
	for seed := range 3 * *seeds {
		text := strings.Join(rapid.SliceOfN(pieces, 1, 30).Example(seed), "")
		compile(t, described(text))
		source := contents(t, write(t, described(text)))["thing_gen.go"]
		require.Equal(t, want, code(source), "%q", text)
		require.False(t, strings.ContainsAny(source, "\r\x1b\u202e\u2028"), "%q", text)

		file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.ParseComments)
		require.NoError(t, err)
		for _, group := range file.Comments {
			for _, comment := range group.List {
				_, directive := ast.ParseDirective(comment.Slash, comment.Text)
				require.False(t, directive || constraint.IsPlusBuild(comment.Text), "%q", text)
			}
		}
	}
}

func TestConstraintAdmitsCompatibleReleases(t *testing.T) {
	for _, c := range []struct{ version, given, want string }{
		{"6.46.2", "", "~> 6.46"},
		{"0.14.1", "", "~> 0.14.1"},
		{"2.0.0-beta1", "", "2.0.0-beta1"},
		{"6.46.2", ">= 5, < 7", ">= 5, < 7"},
		{"", "", ""},
	} {
		b := acmeNamed()
		b.Version, b.Constraint = c.version, c.given
		tag := reflect.StructTag(compile(t, b).structOf("Provider").Tag(0))
		assert.Equal(t, c.version, tag.Get("version"))
		assert.Equal(t, c.want, tag.Get("constraint"))
	}
}

// Each method, promoted ones too, is compiled twice for each of the AWS provider's
// 10,000 structs or 5,000 lists. One more would break the budget for compiling them.
func TestBindingsHaveFewMethods(t *testing.T) {
	c := compile(t, everyShape())
	methods := func(of types.Type) int { return types.NewMethodSet(types.NewPointer(of)).Len() }
	assert.Equal(t, 1, methods(c.lookup("Thing")))
	assert.Equal(t, 0, methods(c.lookup("Thing_Empty")))
	list, _, _ := types.LookupFieldOrMethod(c.lookup("Thing"), false, c.Package, "Empty")
	assert.LessOrEqual(t, methods(list.Type()), 2)
}
