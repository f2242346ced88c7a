package gen

import (
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/provider"
)

// fileSuffix ends every file's name, so that none ends in _test or in a platform.
const fileSuffix = "_gen.go"

type kind string

const (
	resource   kind = "resource"
	dataSource kind = "data source"
)

// topType is a resource type or a data source, with its names in Go.
type topType struct {
	kind       kind
	wire       string
	name, file string
	catalog    provider.Catalog
}

// listTypes names all of a provider's types, whichever are generated later.
func listTypes(providerType string, schema *provider.Schema) []topType {
	var prefixed, others []topType
	add := func(k kind, catalog provider.Catalog) {
		if catalog == nil {
			return
		}
		for _, wire := range plainFirst(catalog.Names()) {
			rest, found := cutPrefix(wire, providerType)
			parts := qualify(k, words(rest))
			t := topType{k, wire, exported(parts), strings.ToLower(strings.Join(parts, "_")), catalog}
			if found {
				prefixed = append(prefixed, t)
			} else {
				others = append(others, t)
			}
		}
	}
	add(resource, schema.Resources)
	add(dataSource, schema.DataSources)

	types := append(prefixed, others...) //nolint:gocritic // prefixed is not used again
	names, files := namespace{"Provider": true}, namespace{"provider": true}
	for i, t := range types {
		types[i].name, types[i].file = names.claim(t.name), files.claim(t.file)+fileSuffix
	}
	return types
}

// cutPrefix drops the provider's name. The types of one called google-beta
// may start with google-beta, google_beta, googlebeta or just google.
func cutPrefix(wire, providerType string) (rest string, found bool) {
	parts := strings.Split(providerType, "-")
	for _, prefix := range []string{providerType, strings.Join(parts, "_"), strings.Join(parts, ""), parts[0]} {
		if rest, found := strings.CutPrefix(wire, prefix+"_"); found && len(words(rest)) > 0 {
			return rest, true
		}
	}
	return wire, false
}

// qualify starts data sources with Data. It starts a resource with Resource if its name could
// otherwise be a data source's or the provider's, whether or not that data source exists today.
func qualify(k kind, parts []string) []string {
	if k == dataSource {
		return slices.Concat([]string{"data"}, parts)
	}
	bare := parts
	for len(bare) > 1 && bare[0] == "resource" {
		bare = bare[1:]
	}
	if len(bare) == 0 || bare[0][0] <= '9' ||
		len(bare) == 1 && bare[0] == "provider" || len(bare) > 1 && bare[0] == "data" {
		return slices.Concat([]string{"resource"}, parts)
	}
	return parts
}
