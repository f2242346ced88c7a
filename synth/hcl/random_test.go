package hcl_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	hclv2 "github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
)

var (
	exportsDir  = flag.String("exports", "", "a directory in which to leave the exports of the random programs, for the converter's tests")
	exportSeeds = flag.Uint64("export-seeds", 25, "how many random programs to export")
)

func TestRandomProgramsExportStablyAndWithoutSecrets(t *testing.T) {
	for seed := range *exportSeeds {
		export := render(t, randomProgram(seed))
		for name, text := range export.Files() {
			_, problems := hclsyntax.ParseConfig([]byte(text), name, hclv2.InitialPos)
			require.Empty(t, problems, "seed %d", seed)
			require.NotContains(t, text, secretWord, "seed %d", seed)
		}
		require.Equal(t, archive(export), archive(render(t, randomProgram(seed))), "seed %d", seed)
		if *exportsDir != "" {
			require.NoError(t, export.WriteDir(filepath.Join(*exportsDir, fmt.Sprint(seed))))
		}
	}
}

// everyRecipe is a random program that goes on until it has used each recipe.
func everyRecipe(s *infra.Scope) {
	g := newGenerator(1)
	writeRandomProgram(s, g)
	g.depth = 1
	for a := (&author{generator: g, root: s, names: 1000, modules: []*randomModule{{scope: s}}}); g.undrawn > 0; {
		infra.Export(s, a.name(), infra.AnyOf([]any{
			g.text.next(), g.maybe.next(), g.number.next(), g.flag.next(), g.texts.next(), g.numbers.next(), g.tags.next(), g.rules.next(), g.dynamic.next(),
		}))
	}
}

// A function that is added to infra has to be put before OpenTofu too.
func TestEveryFunctionIsInAProgramThatOpenTofuRuns(t *testing.T) {
	used := map[string]bool{}
	programs := parseGo(t, "*_test.go")
	maps.Copy(programs, parseGo(t, "../../runtime/key/acceptance_test.go"))
	for _, file := range programs {
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.SelectorExpr:
				if from, ok := node.X.(*ast.Ident); ok {
					used[node.Sel.Name] = used[node.Sel.Name] || from.Name == "infra"
					return false
				}
			case *ast.Ident:
				used[node.Name] = true
			}
			return true
		})
	}
	for path, file := range parseGo(t, "../../infra/*.go") {
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.IsExported() && !strings.HasSuffix(path, "_test.go") {
				assert.True(t, used[f.Name.Name], "give infra.%s a recipe in random_recipes_test.go", f.Name)
			}
		}
	}
}

func parseGo(t *testing.T, pattern string) map[string]*ast.File {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	files := map[string]*ast.File{}
	for _, path := range paths {
		files[path], err = parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
	}
	return files
}
