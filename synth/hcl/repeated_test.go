package hcl_test

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/providers/terraform"
)

type siteSettings struct {
	Replicas infra.Number
	Password infra.String
}

type site struct {
	URL      infra.String
	Store    *rec.Object
	Replicas infra.List[infra.String]
	Unset    infra.String
	password infra.String
}

// Every secret literal here holds the word "hush".
func repeated(s *infra.Scope) {
	east := infra.Alias(s, "east", rec.Provider{Host: infra.Str("east")})
	infra.Configure(s, rec.Provider{})
	spares := infra.Variable(s, "spares", infra.Var[infra.Number]{Default: infra.Num(0)})
	zone, gate := infra.Add(s, "zone", rec.Object{Name: infra.Str("zone")}), infra.Add(s, "gate", terraform.Data{})
	settings := infra.MapOf(map[string]siteSettings{
		"example.com": {Replicas: infra.Num(2), Password: infra.Str("hush-one")},
		`a "b"`:       {Replicas: infra.Num(0), Password: infra.Str("hush-two")},
	})
	sites := infra.ForEachModule(s, "site", settings, func(s *infra.Scope, domain infra.String, settings siteSettings) site {
		name := infra.Local(s, "name", infra.Substr(infra.SHA1(domain), 0, 6))
		store := infra.Add(s, "store", rec.Object{Name: name, Value: zone.ID, Secret: settings.Password})
		infra.Add(s.Module("audit"), "log", terraform.Data{Input: infra.AnyOf(domain)})
		replicas := infra.CountModule(s, "replica", settings.Replicas, func(s *infra.Scope, i infra.Number) infra.String {
			return infra.Add(s, "this", rec.Object{Name: infra.Format("%s-%d", name, i), Value: store.ID}).ID
		})
		infra.Assert(s, infra.Not(domain.Is("")), "A site needs a domain.")
		return site{URL: infra.Format("https://%s/%s", domain, store.ID), Store: store, Replicas: replicas, password: settings.Password}
	}, infra.Using(east), infra.DependsOn(gate))
	spare := infra.CountModule(s, "spare", spares, func(s *infra.Scope, i infra.Number) *rec.Object {
		return infra.Add(s, "this", rec.Object{Name: infra.Format("spare%d", i)})
	})
	markers := infra.ForEachModule(s, "marker", infra.KeySet(infra.Strs("x", "y")), func(s *infra.Scope, key, _ infra.String) struct{} {
		infra.Add(s, "this", terraform.Data{Input: infra.AnyOf(key)})
		return struct{}{}
	})

	main := sites.Get("example.com")
	infra.Add(s, "one_output", terraform.Data{Input: infra.AnyOf(main.Store.ID), TriggersReplace: infra.AnyOf(main.Unset)})
	infra.Add(s, "whole", terraform.Data{Input: infra.AnyOf(infra.Lookup(sites, infra.Lower(infra.Str("EXAMPLE.com"))).URL)})
	infra.Add(s, "after", terraform.Data{}, infra.DependsOn(markers))
	infra.Add(s.Module("user"), "this", rec.Object{
		Name: infra.Str("user"), Value: infra.If(spares.Is(0), main.Replicas.At(1), spare.At(0).ID),
	})
	infra.Export(s, "urls", infra.TransformMap(sites, func(_ infra.String, site site) infra.String { return site.URL }))
	infra.Export(s, "sites", sites)
	infra.Export(s, "markers", infra.Keys(markers))
	infra.Export(s, "password", main.password)
}

func beforeReshaping(s *infra.Scope) {
	infra.Add(s.Module("site"), "old", rec.Object{Name: infra.Str("a")})
	infra.Add(s, "loose", rec.Object{Name: infra.Str("b")})
	infra.ForEachModule(s, "pool", infra.KeySet(infra.Strs("c", "d")), func(s *infra.Scope, key, _ infra.String) struct{} {
		infra.Add(s, "this", rec.Object{Name: key})
		infra.Add(s, "keep", rec.Object{Name: infra.Format("kept%s", key)})
		return struct{}{}
	})
}

func reshaping(s *infra.Scope) {
	type result struct{ Object *rec.Object }
	sites := infra.ForEachModule(s, "site", infra.KeySet(infra.Strs("a", "e")), func(s *infra.Scope, key, _ infra.String) result {
		object := infra.Add(s, "new", rec.Object{Name: key})
		infra.Moved(s, "rec_object.old", object)
		return result{object}
	})
	infra.Moved(s, "module.site", sites.Get("a"))
	infra.Import(s, sites.Get("e").Object, "e-1")

	pool := infra.ForEachModule(s, "pool", infra.StrMap(map[string]string{"b": "b", "c": "c", "renamed": "d"}), func(s *infra.Scope, _, name infra.String) *rec.Object {
		infra.Forget(s, "rec_object.keep")
		return infra.Add(s, "this", rec.Object{Name: name})
	})
	infra.Moved(s, `module.pool["d"]`, pool.Get("renamed"))
	infra.Moved(s, "rec_object.loose", pool.Get("b"))
}
