package synthtest_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/synth/draw"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func sites(s *infra.Scope) {
	pages := infra.Variable(s, "pages", infra.Var[infra.Map[infra.Number]]{})
	owner := infra.Local(s, "owner", infra.Add(s, "owner", random.Pet{}).ID)
	indexes := infra.ForEachModule(s, "site", pages, func(s *infra.Scope, domain infra.String, pages infra.Number) *local.File {
		dir := infra.Local(s, "dir", infra.Format("www/%s", domain))
		index := infra.Add(s, "index", local.File{Filename: infra.Format("%s/index", dir), Content: owner})
		infra.CountModule(s, "page", pages, func(s *infra.Scope, i infra.Number) struct{} {
			infra.Add(s, "this", local.File{Filename: infra.Format("%s/%d-of-%d", dir, i, pages), Content: index.Filename})
			return struct{}{}
		})
		return index
	})
	infra.Add(s, "link", local.File{Filename: infra.Str("link"), Content: indexes.Get("b.org").Filename})
}

func TestInstancesOfRepeatedModules(t *testing.T) {
	g := synthtest.Synth(t, sites, synthtest.Vars(map[string]any{"pages": map[string]int{"a.com": 1, "b.org": 2}}))
	assert.Equal(t, []string{`module.site["a.com"]`, `module.site["b.org"]`}, g.Instances("module.site"))
	assert.Equal(t, []string{`module.site["a.com"].module.page[0].local_file.this`}, g.Instances(`module.site["a.com"].module.page.local_file.this`))
	g.AssertExists(`module.site["b.org"].module.page[1]`)
	g.AssertAbsent(`module.site["a.com"].module.page[1].local_file.this`)
	g.AssertAbsent(`module.site["c.net"]`)

	page := synthtest.Resource[local.File](g, `module.site["b.org"].module.page[1].local_file.this`)
	assert.Equal(t, "www/b.org/1-of-2", synthtest.Value(g, page.Filename))
	assert.Equal(t, "www/b.org/index", synthtest.Value(g, page.Content))
	assert.Equal(t, []string{`module.site["b.org"].local_file.index.filename`}, synthtest.References(page.Content))
	assert.Equal(t, []string{"random_pet.owner.id"}, synthtest.References(synthtest.Resource[local.File](g, "module.site.local_file.index").Content))

	var names []string
	synthtest.AssertEach(g, func(_ string, file local.File) error {
		names = append(names, synthtest.Value(g, file.Filename))
		return nil
	})
	assert.Equal(t, []string{"www/a.com/index", "www/b.org/index", "www/a.com/0-of-1", "www/b.org/0-of-2", "www/b.org/1-of-2", "link"}, names)

	link := synthtest.Resource[local.File](g, "local_file.link")
	assert.Equal(t, "www/b.org/index", synthtest.Value(g, link.Content))
	assert.Equal(t, []string{`module.site["b.org"].result.filename`}, synthtest.References(link.Content))
}

func TestEdgesPassThroughNamedValues(t *testing.T) {
	g := synthtest.Synth(t, sites)
	g.AssertEdge("module.site.local_file.index", "random_pet.owner")
	g.AssertEdge("module.site.local_file.index", "var.pages")
	g.AssertEdge("local_file.link", "module.site.local_file.index")
	g.AssertNoEdge("local_file.link", "random_pet.owner")
	g.AssertNoPath("local_file.link", "module.site.module.page")

	edges, err := g.Dependencies().AdjacencyMap()
	assert.NoError(t, err)
	assert.ElementsMatch(t, []string{"provider.local", "var.pages", "module.site.local_file.index"}, slices.Collect(maps.Keys(edges["local_file.link"])))
	assert.Len(t, edges, 7, "two providers, a variable and four resources")
}

func TestRepeatedModulesAreDrawnWithoutNamedValues(t *testing.T) {
	var drawing strings.Builder
	assert.NoError(t, draw.Write(&drawing, synthtest.Synth(t, sites).Graph, draw.Options{View: draw.Plan, Focus: `module.site["a.com"]`}))
	assert.Contains(t, drawing.String(), "module.site[*]")
	assert.Contains(t, drawing.String(), "for_each")
	assert.NotContains(t, drawing.String(), "local.dir")
	assert.NotContains(t, drawing.String(), "instances")
}
