package hcl_test

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/providers/null"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/providers/terraform"
)

// goldenPrograms have their exports in testdata, and OpenTofu runs them in the acceptance tests.
var goldenPrograms = map[string]func(*infra.Scope){
	"expressions": expressions,
	"modules":     modules,
	"secrets":     secrets,
	"lifecycle":   lifecycle,
	"repeated":    repeated,
	"shared":      shared,
}

type service struct {
	infra.Object
	Port   infra.Number `corbel:",required"`
	Public infra.Bool
	Note   infra.String
}

func expressions(s *infra.Scope) {
	stage := infra.Variable(s, "stage", infra.Var[infra.String]{Default: infra.Str("dev"), Description: "Where this runs."})
	infra.Validate(s, stage, infra.Contains(infra.Strs("dev", "prod"), stage), "The stage is dev or prod.")
	services := infra.Variable(s, "services", infra.Var[infra.Map[service]]{Default: infra.MapOf(map[string]service{
		"web": {Port: infra.Num(443), Public: infra.True},
		"db":  {Port: infra.Num(5432), Public: infra.False, Note: infra.Str("primary")},
	})})
	public := infra.FilterMap(services, func(_ infra.String, s service) infra.Bool { return s.Public })

	pet := infra.Add(s, "name", random.Pet{Length: infra.Num(2)})
	firewall := infra.Add(s, "firewall", rec.Object{
		Name: infra.Format("%s-%s", pet.ID, stage),
		Tags: infra.Merge(infra.StrMap(map[string]string{"team": "shop", "example.com/tier": "edge"}), pet.Keepers),
		Rule: infra.Concat(
			infra.ListOf(rec.Object_Rule{Port: infra.Num(22)}),
			infra.Collect(public, func(name infra.String, s service) rec.Object_Rule {
				return rec.Object_Rule{Port: s.Port, Note: name}
			}),
		),
		Settings: &rec.Object_Settings{Mode: infra.Str("strict")},
		Timeouts: infra.When(stage.Is("prod"), &rec.Object_Timeouts{Create: infra.Str("5m")}),
	})
	hosts := infra.ForEach(s, "host", services, func(name infra.String, s service) rec.Object {
		return rec.Object{Name: name, Value: infra.Format("#!/bin/sh\nset -e\n\nexec serve --port %d \\\n  --home \"${HOME}\"\n", s.Port)}
	})
	workers := infra.Count(s, "worker", infra.If(stage.Is("prod"), infra.Num(5), infra.Num(2)), func(i infra.Number) null.Resource {
		return null.Resource{Triggers: infra.MapOf(map[string]infra.String{
			"subnet":   infra.CIDRSubnet("10.0.0.0/16", 8, infra.Times(infra.Plus(i, 1), 2)),
			"firewall": firewall.ID,
		})}
	})
	infra.Add(s, "policy", terraform.Data{Input: infra.AnyOf(infra.JSONEncode(map[string]any{
		"Version": "2012-10-17",
		"Statement": []any{map[string]any{
			"Action":   []string{"read", "write"},
			"Resource": infra.Transform(workers, func(w null.Resource) infra.String { return w.ID }),
		}},
	}))})
	infra.Export(s, "hosts", infra.TransformMap(hosts, func(_ infra.String, host rec.Object) infra.String { return host.ID }),
		infra.Description("The ID of each host."))
	infra.Export(s, "first_worker", workers.At(0).ID)

	infra.Export(s, "as_list", infra.As[infra.List[infra.String]](infra.YAMLDecode("[80, true]")))
	infra.Export(s, "as_map", infra.As[infra.Map[infra.String]](infra.YAMLDecode("port: 80")))
	infra.Export(s, "as_struct", infra.As[service](infra.YAMLDecode(`port: "80"`)))
}

func modules(s *infra.Scope) {
	owner := infra.Variable(s, "owner", infra.Var[infra.String]{Default: infra.Str("shop")})
	infra.Configure(s, rec.Provider{Host: infra.Str("home")})
	east := infra.Alias(s, "east", rec.Provider{Host: infra.Str("east")})
	west := infra.Alias(s, "west", rec.Provider{Host: infra.Str("west")}, infra.Parallelism(2))

	network := s.Module("network")
	vpc := infra.Add(network, "vpc", rec.Object{Name: infra.Str("vpc"), Value: owner})
	subnets := infra.Count(network.Module("subnets"), "this", 2, func(i infra.Number) rec.Object {
		return rec.Object{Name: infra.Format("subnet%d", i), Value: vpc.ID}
	})
	gate := infra.Add(s, "gate", null.Resource{})

	backup := s.Module("backup", infra.Using(east), infra.DependsOn(gate))
	store := infra.Add(backup, "store", rec.Object{
		Name:  infra.Str("store"),
		Value: infra.Join(",", infra.Transform(subnets, func(subnet rec.Object) infra.String { return subnet.ID })),
	})

	replicas := s.Module("replicas")
	for i, there := range []*rec.Provider{east, west} {
		infra.Add(replicas, []string{"first", "second"}[i], rec.Object{Name: there.Host, Value: store.Host},
			infra.Using(there), infra.DependsOn(gate, network))
	}
	found := infra.Read(replicas, "vpc", rec.DataLookup{Name: vpc.Name})
	infra.Add(s, "last", null.Resource{}, infra.DependsOn(subnets))
	infra.Export(s, "vpc_owner", found.Value)
}

// Every secret literal here holds the word "hush".
func secrets(s *infra.Scope) {
	token := infra.Variable(s, "token", infra.Var[infra.String]{Default: infra.Str("hush-default"), Sensitive: true})
	infra.Configure(s, rec.Provider{Host: infra.Sensitive(infra.Str("hush-host"))})
	password := infra.Add(s, "database", random.Password{Length: infra.Num(12)})
	database := infra.Add(s.Module("database"), "this", rec.Object{
		Name:     infra.Str("database"),
		Secret:   infra.Str("hush-${secret}\n\"two\"\n"),
		Token:    infra.Str("hush-write-only"),
		Value:    infra.Format("admin:%s:%s", password.Result, token),
		Settings: &rec.Object_Settings{Mode: infra.Str("plain"), Pin: infra.Str("hush-pin")},
		Tags:     infra.MapOf(map[string]infra.String{"open": infra.Str("plain"), "key": infra.Sensitive(infra.Str("hush-key"))}),
	})
	infra.Export(s, "url", database.Value)
	infra.Export(s, "password", database.Password)
	infra.Export(s, "name", database.Name)
}

func lifecycle(s *infra.Scope) {
	release := infra.Count(s, "release", 1, func(infra.Number) rec.Object {
		return rec.Object{Name: infra.Str("release"), Tags: infra.StrMap(map[string]string{"app/version": "1"})}
	})
	infra.Add(s, "server", rec.Object{Name: infra.Str("server"), Rule: infra.ListOf(rec.Object_Rule{Port: infra.Num(80)})},
		infra.CreateBeforeDestroy(),
		infra.IgnoreChanges(func(self *rec.Object) infra.Fields {
			return infra.Fields{self.Value, self.Tags.Get("last.seen"), self.Rule.At(0).Note}
		}),
		infra.ReplaceTriggeredBy(release.At(0).Tags.Get("app/version")),
		infra.Precondition(infra.Greater(infra.Len(release), 0), "There is no release."),
		infra.Postcondition(func(self *rec.Object) infra.Bool { return infra.StartsWith(self.ID, "server") }, "The ID is odd."),
	)
	infra.Add(s, "pinned", null.Resource{}, infra.IgnoreAllChanges(), infra.ReplaceTriggeredBy(release))
}

func beforeRefactoring(s *infra.Scope) {
	infra.Add(s, "old", rec.Object{Name: infra.Str("a")})
	infra.Add(s, "single", rec.Object{Name: infra.Str("b")})
	infra.Add(s.Module("before"), "this", rec.Object{Name: infra.Str("c")})
	infra.Add(s.Module("before2"), "dropped", null.Resource{})
	infra.Add(s.Module("gone"), "this", rec.Object{Name: infra.Str("d")})
}

func refactoring(s *infra.Scope) {
	infra.Moved(s, "rec_object.old", infra.Add(s.Module("inner"), "new", rec.Object{Name: infra.Str("a")}, infra.PreventDestroy()))
	several := infra.ForEach(s, "several", infra.KeySet(infra.Strs("b")), func(key, _ infra.String) rec.Object { return rec.Object{Name: key} })
	infra.Moved(s, "rec_object.single", several.Get("b"))
	after := s.Module("after")
	infra.Add(after, "this", rec.Object{Name: infra.Str("c")})
	infra.Moved(s, "module.before", after)
	infra.Import(after, infra.Add(after, "adopted", rec.Object{Name: infra.Str("e")}), "e-1")
	infra.Forget(s.Module("before2"), "null_resource.dropped")
	infra.Forget(s, "module.gone")
	infra.RequireVersion[null.Provider](s, ">= 3.0")
}
