package synthtest_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/random"
	backend "github.com/corbel-iac/corbel/runtime/backend/local"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

// reported returns what a test reports.
func reported(test func(t synthtest.T)) string {
	var r recorder
	var done sync.WaitGroup
	done.Go(func() { test(&r) })
	done.Wait()
	return r.String()
}

func vars(name string, value any) synthtest.Option {
	return synthtest.Vars(map[string]any{name: value})
}

type network struct {
	infra.Object
	VpcID, Region infra.String
}

func zoned(s *infra.Scope) {
	other := infra.ReadStack[network](s, "network", backend.New(backend.Config{Path: "other.tfstate"}))
	zones := infra.Read(s, "zones", local.DataFile{Filename: infra.Str("zones")}, infra.Postcondition(func(self *local.DataFile) infra.Bool {
		return infra.NotEqual(self.Content, infra.Str("none"))
	}, "There are no zones."))
	owner := infra.Variable(s, "owner", infra.Var[infra.String]{})
	pets := infra.ForEachModule(s, "zone", infra.KeySet(infra.Split(",", zones.Content)), func(s *infra.Scope, zone, _ infra.String) infra.String {
		pet := infra.Add(s, "this", random.Pet{Prefix: zone})
		infra.Assert(s, infra.Equal(infra.Lower(pet.ID), pet.ID), "A name is in lower case.")
		infra.Check(s, "short", infra.NotEqual(zone, infra.Str("long")), "The zone is long.")
		infra.Add(s, "this", local.File{Filename: pet.Prefix, Content: infra.JSONEncode(map[string]any{"pet": pet.ID, "vpc": other.VpcID, "by": owner})})
		return pet.ID
	})
	infra.Export(s, "pets", pets)
	infra.Export(s, "region", other.Region)
}

func zones(list string) synthtest.Option {
	return synthtest.Given("data.local_file.zones", local.DataFile{Content: infra.Str(list)})
}

func content(g *synthtest.Graph, address string) string {
	return synthtest.Value(g, synthtest.Resource[local.File](g, address).Content)
}

func TestGivenValuesReachEveryInstance(t *testing.T) {
	g := synthtest.Synth(t, zoned, zones("a,b,c"), vars("owner", "ann"),
		synthtest.Given("data.terraform_remote_state.network", network{VpcID: infra.Str("vpc-1"), Region: infra.Str("north")}),
		synthtest.Given("random_pet", random.Pet{ID: infra.Str("cat"), Prefix: infra.Str("loses to the program's")}),
		synthtest.Given(`module.zone["b"].random_pet.this`, map[string]any{"id": "dog"}))

	assert.Len(t, g.Instances("module.zone.local_file.this"), 3)
	assert.JSONEq(t, `{"pet": "cat", "vpc": "vpc-1", "by": "ann"}`, content(g, `module.zone["a"].local_file.this`))
	assert.Equal(t, "a", synthtest.Value(g, synthtest.Resource[local.File](g, `module.zone["a"].local_file.this`).Filename))
	assert.Equal(t, "dog", synthtest.Value(g, synthtest.Entries(g, synthtest.Output[infra.Map[infra.String]](g, "pets"))["b"]))
	assert.Equal(t, "north", synthtest.Value(g, synthtest.Output[infra.String](g, "region")))
	g.AssertNoWarnings()
}

func TestPlaceholdersAreOnlyForValues(t *testing.T) {
	// The placeholder has the zone's capital, which the Assert would refuse.
	g := synthtest.Synth(t, zoned, zones("A"), synthtest.Placeholders())
	assert.JSONEq(t, `{"pet": "${module.zone[\"A\"].random_pet.this.id}", "vpc": "${data.terraform_remote_state.network.outputs.vpc_id}", "by": "${var.owner}"}`,
		content(g, `module.zone["A"].local_file.this`))

	assert.Contains(t, reported(func(t synthtest.T) { synthtest.Synth(t, zoned, synthtest.Placeholders()).Instances("module.zone") }), "need a provider")
	assert.Contains(t, reported(func(t synthtest.T) {
		content(synthtest.Synth(t, zoned, zones("a")), `module.zone["a"].local_file.this`)
	}), "Placeholders may do")
}

func TestAWrongGivenEndsTheTest(t *testing.T) {
	for want, given := range map[string]synthtest.Option{
		`Did you mean "data.local_file.zones"?`:       synthtest.Given("data.local_file.zone", local.DataFile{}),
		"a local.File does not describe a local_file": synthtest.Given("data.local_file.zones", local.File{}),
		`it has no attribute "contnet"`:               synthtest.Given("data.local_file.zones", map[string]string{"contnet": "a"}),
		"or a map of attributes, not a string":        synthtest.Given("random_pet", "cat"),
		"cannot be a value":                           synthtest.Given("random_pet", map[string]any{"id": func() {}}),
		`there is no module.zone["b"].random_pet`:     synthtest.Given(`module.zone["b"].random_pet.this`, random.Pet{}),
	} {
		report := reported(func(t synthtest.T) { synthtest.Synth(t, zoned, zones("a"), given) })
		assert.Contains(t, report, want)
		assert.Contains(t, report, "given_test.go:")
	}
}

func guarded(s *infra.Scope) {
	size := infra.Variable(s, "size", infra.Var[infra.Number]{Default: infra.Num(2)})
	infra.Validate(s, size, infra.AtLeast(size, 1), "The size is at least 1.")
	base := infra.Add(s, "base", random.Pet{}, infra.CreateBeforeDestroy())
	infra.Count(s, "pet", 2, func(infra.Number) random.Pet { return random.Pet{Length: size} },
		infra.Precondition(infra.NotEqual(size, infra.Num(13)), "That is unlucky."), infra.PreventDestroy(), infra.ReplaceTriggeredBy(base.ID),
		infra.IgnoreChanges(func(self *random.Pet) infra.Fields { return infra.Fields{self.Prefix, self.Keepers.Get("k")} }))
}

func TestValidationsAndConditionsAreEnforced(t *testing.T) {
	for _, c := range []struct {
		program func(*infra.Scope)
		message string
		options []synthtest.Option
	}{
		{guarded, "var.size: a condition does not hold: The size is at least 1.", []synthtest.Option{vars("size", 0)}},
		{guarded, "not a valid number", []synthtest.Option{vars("size", "many")}},
		{guarded, "random_pet.pet[1]: a condition does not hold: That is unlucky.", []synthtest.Option{vars("size", 13)}},
		{zoned, "There are no zones.", []synthtest.Option{zones("none")}},
		{zoned, "A name is in lower case.", []synthtest.Option{zones("a"), synthtest.Given("random_pet", random.Pet{ID: infra.Str("Cat")})}},
	} {
		synthtest.AssertRefused(t, c.program, c.message, c.options...)
		assert.Contains(t, reported(func(t synthtest.T) { synthtest.Synth(t, c.program, c.options...) }), c.message)
	}
	assert.Contains(t, reported(func(t synthtest.T) { synthtest.AssertRefused(t, guarded, "unlucky") }), "is accepted")
	assert.Contains(t, reported(func(t synthtest.T) { synthtest.AssertRefused(t, guarded, "unlucky", vars("size", 0)) }), `but not with "unlucky"`)
	assert.Contains(t, reported(func(t synthtest.T) { synthtest.Synth(t, zoned, zones("a,long")).AssertNoWarnings() }), `module.zone["long"].check.short`)
}

func TestLifecycleOptions(t *testing.T) {
	g := synthtest.Synth(t, guarded)
	assert.Equal(t, synthtest.Lifecycle{CreateBeforeDestroy: true}, g.Lifecycle("random_pet.base"))
	assert.Equal(t, synthtest.Lifecycle{
		PreventDestroy: true, IgnoreChanges: []string{"prefix", `keepers["k"]`}, ReplaceTriggeredBy: []string{"random_pet.base.id"},
	}, g.Lifecycle("random_pet.pet[0]"))
}
