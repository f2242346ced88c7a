package gen_test

import (
	"flag"
	"go/ast"
	"go/format"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/gen"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

var seeds = flag.Int("seeds", 60, "how many random schemas each property is checked on")

type (
	attributes = map[string]*schema.Attribute
	blocks     = map[string]*schema.NestedBlock
)

// withStrings is a block of optional strings.
func withStrings(names ...string) *schema.Block {
	b := &schema.Block{Attributes: attributes{}, Blocks: blocks{}}
	for _, name := range names {
		b.Attributes[name] = &schema.Attribute{Type: cty.String, Optional: true}
	}
	return b
}

func listOf(b *schema.Block) *schema.NestedBlock {
	return &schema.NestedBlock{Block: b, Nesting: schema.List}
}

// acme is a provider of the given types. Data sources start with "data.".
func acme(blocks map[string]*schema.Block) gen.Bindings {
	resources, dataSources := provider.Types{}, provider.Types{}
	for name, block := range blocks {
		if wire, ok := strings.CutPrefix(name, "data."); ok {
			dataSources[wire] = &schema.Resource{Block: block}
		} else {
			resources[name] = &schema.Resource{Block: block}
		}
	}
	return gen.Bindings{
		Source: addrs.Source{Namespace: "example", Type: "acme"}, Version: "1.2.3", Descriptions: true,
		Schema: &provider.Schema{Provider: withStrings("region"), Resources: resources, DataSources: dataSources},
	}
}

func acmeNamed(names ...string) gen.Bindings {
	blocks := map[string]*schema.Block{}
	for _, name := range names {
		blocks[name] = withStrings("id")
	}
	return acme(blocks)
}

func write(t *testing.T, b gen.Bindings) (dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "acme")
	_, err := b.Write(dir)
	require.NoError(t, err)
	return dir
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		require.NoError(t, err)
		files[entry.Name()] = string(content)
	}
	return files
}

var infraImporter = sync.OnceValue(func() types.Importer {
	return importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		export, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
		if err != nil {
			return nil, err
		}
		return os.Open(strings.TrimSpace(string(export)))
	})
})

// compiled is a package of bindings that is gofmt-clean and passes the type checker.
type compiled struct {
	t *testing.T
	*types.Package
}

func compile(t *testing.T, b gen.Bindings) compiled {
	t.Helper()
	dir, positions := write(t, b), token.NewFileSet()
	var files []*ast.File
	for name, source := range contents(t, dir) {
		formatted, err := format.Source([]byte(source))
		require.NoError(t, err)
		require.Equal(t, string(formatted), source)
		file, err := parser.ParseFile(positions, name, source, parser.ParseComments)
		require.NoError(t, err)
		require.True(t, ast.IsGenerated(file))
		files = append(files, file)
	}
	checked, err := (&types.Config{Importer: infraImporter()}).Check("acme", positions, files, nil)
	require.NoError(t, err)
	return compiled{t, checked}
}

func (c compiled) lookup(name string) types.Type {
	c.t.Helper()
	found := c.Scope().Lookup(name)
	require.NotNil(c.t, found, name)
	return found.Type()
}

func (c compiled) structOf(name string) *types.Struct {
	c.t.Helper()
	return c.lookup(name).Underlying().(*types.Struct)
}

// fields maps the wire names of a struct's fields to their names in Go.
func (c compiled) fields(name string) map[string]string {
	s, names := c.structOf(name), map[string]string{}
	for i := 1; i < s.NumFields(); i++ {
		require.True(c.t, s.Field(i).Exported(), s.Field(i).Name())
		wire, _, _ := strings.Cut(reflect.StructTag(s.Tag(i)).Get("corbel"), ",")
		names[wire] = s.Field(i).Name()
	}
	return names
}

// topLevel maps the wire names of resources and data sources to their names in Go.
func (c compiled) topLevel() map[string]string {
	names := map[string]string{}
	for _, name := range c.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		s := c.structOf(name)
		switch wire := reflect.StructTag(s.Tag(0)).Get("corbel"); s.Field(0).Name() {
		case "isResource":
			names[wire] = name
		case "isDataSource":
			names["data."+wire] = name
		}
	}
	return names
}
