package engine_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/render/gosource"
)

type Server struct {
	infra.IsResource[Fake] `corbel:"fake_server"`
	Name                   infra.String `corbel:"name,optional,computed"`
}

var serverSchema = &schema.Resource{Identity: thingSchema.Identity, Block: &schema.Block{
	Attributes: map[string]*schema.Attribute{
		"id": {Type: cty.String, Optional: true, Computed: true}, "address": {Type: cty.String, Computed: true},
		"name": {Type: cty.String, Optional: true, Computed: true}, "name_prefix": {Type: cty.String, Optional: true, Computed: true},
		"zone": {Type: cty.String, Optional: true, Computed: true}, "old": {Type: cty.String, Optional: true, Computed: true, Deprecated: true},
		"size": {Type: cty.Number, Optional: true}, "backups": {Type: cty.Bool, Optional: true}, "grace": {Type: cty.Number, Optional: true},
		"peer": {Type: cty.String, Optional: true}, "password": {Type: cty.String, Optional: true, Sensitive: true},
		"key": {Type: cty.String, Optional: true, WriteOnly: true},
	},
	Blocks: map[string]*schema.NestedBlock{"disk": {Nesting: schema.Set, Block: &schema.Block{Attributes: map[string]*schema.Attribute{
		"path": {Type: cty.String, Required: true}, "backups": {Type: cty.Bool, Optional: true}, "trim": {Type: cty.Bool, Optional: true},
	}}}},
}}

var serverDefaults = map[string]cty.Value{
	"zone": cty.StringVal("north"), "size": cty.NumberIntVal(1), "backups": cty.True, "trim": cty.True, "grace": cty.NumberIntVal(30),
}

// farm is a provider with defaults, conflicts and a list. Its servers are JSON, by their IDs.
type farm struct {
	*process
	servers map[string]string
}

func withFarm(t *testing.T, servers map[string]string) *stack {
	s := newStack(t)
	s.options.InProcess[fakeSource] = func() provider.Provider { return farm{s.start().(*process), servers} }
	return s
}

func (farm) Schema() *provider.Schema {
	return &provider.Schema{
		Provider: fakeSchema.Provider, DataSources: provider.Types{}, Resources: provider.Types{"fake_server": serverSchema, "fake_thing": thingSchema},
		Lists: provider.Types{"fake_server": {Block: &schema.Block{Attributes: map[string]*schema.Attribute{"prefix": {Type: cty.String, Optional: true}}}}},
	}
}

func (f farm) List(_ context.Context, request provider.ListRequest, each func(provider.Listed) bool) diag.List {
	for _, id := range slices.Sorted(maps.Keys(f.servers)) {
		if strings.HasPrefix(id, text(request.Config, "prefix")) {
			each(provider.Listed{Name: id, Identity: cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal(id)})})
		}
	}
	return nil
}

func (f farm) Import(_ context.Context, request provider.ImportRequest) ([]provider.Imported, diag.List) {
	if !request.Identity.IsNull() {
		request.ID = text(request.Identity, "id")
	} else if strings.HasPrefix(request.ID, "odd") {
		return nil, diag.List{{Summary: "not an ID to import by"}}
	}
	stub := with(serverSchema.Block.Empty(), "id", cty.StringVal(request.ID))
	return []provider.Imported{{TypeName: request.TypeName, Object: provider.Object{State: stub, Identity: identityOf(stub)}}}, nil
}

func (f farm) Read(_ context.Context, _ string, current provider.Object) (provider.Object, diag.List) {
	id := text(current.State, "id")
	state, err := ctyjson.Unmarshal([]byte(f.servers[id]), serverSchema.Block.Type())
	if err != nil {
		return current, diag.List{{Summary: "access denied"}}
	}
	current.State = with(state, "id", cty.StringVal(id))
	return current, nil
}

func (farm) ValidateResource(_ context.Context, _ string, config cty.Value) (problems diag.List) {
	has := func(name string) bool { return !config.GetAttr(name).IsNull() }
	if has("name") && has("name_prefix") {
		problems = append(problems, diag.Diagnostic{Summary: "conflicting arguments"})
	}
	if text(config, "zone") == "vault" && !has("key") {
		problems = append(problems, diag.Diagnostic{Summary: "a key is needed"})
	}
	return problems
}

func (farm) Plan(_ context.Context, request provider.PlanRequest) (provider.PlanResponse, diag.List) {
	planned, err := cty.Transform(request.Proposed, func(path cty.Path, v cty.Value) (cty.Value, error) {
		if len(path) == 0 || !v.IsNull() {
			return v, nil
		}
		name := path[len(path)-1].(cty.GetAttrStep).Name
		if value, ok := serverDefaults[name]; ok {
			return value, nil
		}
		if request.Prior.State.IsNull() && serverSchema.Block.Attributes[name].Computed {
			return cty.UnknownVal(v.Type()), nil
		}
		return v, nil
	})
	return provider.PlanResponse{Planned: provider.Object{State: planned}, LegacyTypeSystem: true}, diag.FromError(err)
}

func server(members string) string {
	return `{"address": "10.0.0.1", "zone": "north", "size": 1, "backups": true, "grace": 30, "disk": [], ` + members + "}"
}

func configured(s *infra.Scope) { infra.Configure(s, Fake{}) }

// drafted gives the printed Go on one line.
func (s *stack) drafted(p declarations, request engine.DraftRequest) (string, error) {
	s.t.Helper()
	request.Type = "fake_server"
	set, failure := s.session(p).Draft(s.ctx, request)
	if len(set.Drafts) == 0 {
		return "", failure
	}
	source, err := gosource.Print(set, nil)
	require.NoError(s.t, err)
	return strings.Join(strings.Fields(source.Text), " "), failure
}

func TestADraftHasWhatSetsItsObjectApart(t *testing.T) {
	for name, c := range map[string]struct{ members, want string }{
		"defaults":           {`"old": "x"`, `fake.Server{})`},
		"computed arguments": {`"name": "a", "zone": "south"`, `{ Name: infra.Str("a"), Zone: infra.Str("south"), })`},
		"a conflict":         {`"name": "web-1", "name_prefix": "web-"`, `{ Name: infra.Str("web-1"), })`},
		"zeros that count":   {`"size": 0, "backups": false, "name": ""`, `{ Backups: infra.False, Size: infra.Num(0), })`},
		"zeros in a set": {
			`"disk": [{"path": "/a", "backups": false, "trim": false}, {"path": "/b", "backups": true, "trim": true}]`,
			`{ Backups: infra.False, Path: infra.Str("/a"), Trim: infra.False, }, fake.Server_Disk{ Path: infra.Str("/b"), }, ), })`,
		},
		"a secret and its echo": {`"password": "hunter2", "peer": "me:hunter2@db"`, `{ Password: aPassword, Peer: aPeer, })`},
		"a write-only argument": {`"zone": "vault"`, `{ Key: aKey, Zone: infra.Str("vault"), })`},
		"what is not read back": {`"grace": null`, `return infra.Fields{self.Grace} }))`},
	} {
		t.Run(name, func(t *testing.T) {
			s := withFarm(t, map[string]string{"a-1": server(c.members)})
			got, err := s.drafted(configured, engine.DraftRequest{Name: "a", ID: "a-1"})
			require.NoError(t, err)
			assert.Contains(t, got, c.want+` infra.Import(s, aServer, "a-1")`)
			assert.NotContains(t, got, "hunter2")
			assert.Empty(t, s.warnings)
			assert.Empty(t, s.stored())
		})
	}
}

func TestAnIDThatIsASecretIsNotPrinted(t *testing.T) {
	s := withFarm(t, map[string]string{"hunter2": server(`"password": "hunter2"`), "odd:hunter3": server(`"password": "hunter3"`)})
	got, err := s.drafted(configured, engine.DraftRequest{})
	require.NoError(t, err)
	assert.NotContains(t, got, "hunter")
	assert.Contains(t, got, "infra.Import(s, serverServer, serverID)")
	assert.Contains(t, got, `infra.ImportIdentity(s, server2, map[string]any{"id": server2ID})`)
}

func TestAListLeavesOutWhatIsSpokenFor(t *testing.T) {
	s := withFarm(t, map[string]string{
		"tracked": server(`"name": "web"`), "pending": server(`"name": "web"`), "unreadable": "",
		"new": server(`"name": "Web", "peer": "tracked"`), "odd": server(`"name": "9 lives"`),
	})
	p := func(s *infra.Scope) {
		infra.Add(s, "web", Server{})
		infra.Import(s, infra.Add(s, "waiting", Server{}), "pending")
	}
	require.NoError(t, s.session(p).Import(s.ctx, s.address("fake_server.web"), "tracked"))

	got, err := s.drafted(p, engine.DraftRequest{})
	require.ErrorContains(t, err, "access denied")
	assert.Equal(t, `server9Lives := infra.Add(s, "server_9_lives", fake.Server{ Name: infra.Str("9 lives"), }) `+
		`infra.ImportIdentity(s, server9Lives, map[string]any{"id": "odd"}) `+
		`web2Server := infra.Add(s, "web_2", fake.Server{ Name: infra.Str("Web"), Peer: infra.Str("tracked"), // the ID of fake_server.web }) `+
		`infra.Import(s, web2Server, "new")`, got)

	got, err = s.drafted(p, engine.DraftRequest{Where: list("prefix=tr")})
	require.NoError(t, err)
	assert.Empty(t, got)
	_, err = s.drafted(p, engine.DraftRequest{Where: list("prefx=tr")})
	require.ErrorContains(t, err, "It takes --where NAME=VALUE for prefix.")
	_, err = s.drafted(p, engine.DraftRequest{Name: "again", ID: "tracked"})
	require.ErrorContains(t, err, "the state has this object already, as fake_server.web")
	_, err = s.session(p).Draft(s.ctx, engine.DraftRequest{Type: "fake_thing"})
	require.ErrorContains(t, err, "cannot list fake_thing")
}

func TestADraftIsNoAnswerToAMisspeltAddress(t *testing.T) {
	s := withFarm(t, map[string]string{"a-1": server(`"name": "a"`)})
	_, err := s.drafted(func(s *infra.Scope) { infra.Add(s, "primary", Server{}) }, engine.DraftRequest{Name: "primry", ID: "a-1"})
	require.ErrorContains(t, err, `Did you mean "primary"?`)
}

func TestADraftNamesItsProvider(t *testing.T) {
	s := withFarm(t, map[string]string{"a-1": server(`"name": "a"`)})
	p := func(s *infra.Scope) {
		infra.Alias(s, "eu_west", Fake{Host: str("eu")})
		infra.Alias(s, "us", Fake{Host: str("us")})
	}
	_, err := s.drafted(p, engine.DraftRequest{})
	require.ErrorContains(t, err, "Pass --provider with one of: fake.eu_west, fake.us")
	got, err := s.drafted(p, engine.DraftRequest{Provider: "fake.eu_west"})
	require.NoError(t, err)
	assert.Contains(t, got, "}, infra.Using(euWest))")
	assert.Equal(t, list("configure provider@eu"), s.log("configure"))
}
