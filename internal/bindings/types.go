package bindings

import (
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/provider"
)

// Kind tells resources from data sources.
type Kind string

// The kinds.
const (
	Resource   Kind = "resource"
	DataSource Kind = "data source"
	Ephemeral  Kind = "ephemeral resource"
)

// Type is a resource type, a data source or an ephemeral resource, with its name in Go and the stem of its file's.
type Type struct {
	Kind       Kind
	Wire       string
	Name, File string
	Catalog    provider.Catalog
}

// Types names all of a provider's types, whichever are generated later.
func Types(providerType string, schema *provider.Schema) []Type {
	var prefixed, others []Type
	add := func(k Kind, catalog provider.Catalog) {
		if catalog == nil {
			return
		}
		for _, wire := range PlainFirst(catalog.Names()) {
			rest, found := cutPrefix(wire, providerType)
			parts := qualify(k, Words(rest))
			t := Type{k, wire, Exported(parts), strings.ToLower(strings.Join(parts, "_")), catalog}
			if found {
				prefixed = append(prefixed, t)
			} else {
				others = append(others, t)
			}
		}
	}
	add(Resource, schema.Resources)
	add(DataSource, schema.DataSources)

	types := slices.Concat(prefixed, others)
	// These claim their names last, so that they change none.
	prefixed, others = nil, nil
	add(Ephemeral, schema.Ephemerals)
	types = slices.Concat(types, prefixed, others)
	names, files := Namespace{"Provider": true}, Namespace{"provider": true}
	for i, t := range types {
		types[i].Name, types[i].File = names.Claim(t.Name), files.Claim(t.File)
	}
	return types
}

// cutPrefix drops the provider's name. The types of one called google-beta
// may start with google-beta, google_beta, googlebeta or just google.
func cutPrefix(wire, providerType string) (rest string, found bool) {
	parts := strings.Split(providerType, "-")
	for _, prefix := range []string{providerType, strings.Join(parts, "_"), strings.Join(parts, ""), parts[0]} {
		if rest, found := strings.CutPrefix(wire, prefix+"_"); found && len(Words(rest)) > 0 {
			return rest, true
		}
	}
	return wire, false
}

// qualify starts data sources with Data, and ephemeral resources with Ephemeral.
// It starts a resource with Resource if its name could
// otherwise be a data source's or the provider's, whether or not that data source exists today.
func qualify(k Kind, parts []string) []string {
	if k == DataSource {
		return slices.Concat([]string{"data"}, parts)
	}
	if k == Ephemeral {
		return slices.Concat([]string{"ephemeral"}, parts)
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
