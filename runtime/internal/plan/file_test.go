package plan

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// sample has something in every field.
func sample() *Plan {
	provider := addrs.ProviderConfig{Source: addrs.Source{Host: "example.com", Namespace: "test", Type: "fake"}, Alias: "far"}
	resource := addrs.Resource{Module: "module.m", Type: "fake_thing", Name: "a"}
	addr := resource.Instance(addrs.StringKey("${a} \"b\"\n")).Current()
	rule := &schema.Block{Attributes: map[string]*schema.Attribute{"pin": {Type: cty.Number, Optional: true, Sensitive: true}}}
	thing := &schema.Resource{Version: 2, Identity: rule, IdentityVersion: 1, Block: &schema.Block{
		Attributes: map[string]*schema.Attribute{"any": {Type: cty.DynamicPseudoType, Computed: true}},
		Blocks:     map[string]*schema.NestedBlock{"rule": {Block: rule, Nesting: schema.List, MaxItems: 3}},
	}}
	identity := cty.ObjectVal(map[string]cty.Value{"pin": cty.MustParseNumberVal("123456789012345678901234567890")})
	object := func(dynamic cty.Value) cty.Value {
		secret := cty.ObjectVal(map[string]cty.Value{"pin": cty.NumberIntVal(7).Mark(marks.Sensitive)})
		return cty.ObjectVal(map[string]cty.Value{"any": dynamic, "rule": cty.ListVal([]cty.Value{secret})})
	}
	change := &Change{
		Addr: addr, MovedFrom: resource.Instance(addrs.IntKey(0)), Provider: provider, Schema: thing,
		Action: CreateThenDelete, Reason: ReplaceBecauseCannotUpdate, BeforeIdentity: identity, AfterIdentity: identity,
		Before: object(cty.NullVal(cty.DynamicPseudoType)), After: object(cty.TupleVal([]cty.Value{cty.DynamicVal, cty.UnknownVal(cty.String).RefineNotNull()})),
		ReplacePaths: []cty.Path{cty.GetAttrPath("rule").IndexInt(0)}, Import: &Import{ID: "i", Identity: identity},
		Private: []byte{0, 255}, Validated: true, DeleteWaits: true,
	}
	stored := state.New()
	stored.Lineage, stored.Serial = "lineage", 4
	stored.Objects[addr] = &state.Object{Provider: provider, SchemaVersion: 2, Attributes: []byte(`{"any":null,"rule":[{"pin":7}]}`)}
	return &Plan{
		Mode: Destroy, Round: 1, Created: time.Unix(1e9, 0).UTC(), Targets: []addrs.Target{addrs.ModuleTarget("module.m")},
		Variables: map[string]cty.Value{"v": cty.StringVal("hush").Mark(marks.Sensitive)}, FromArguments: []string{"v"},
		Basis:   Basis{"digest", "default", map[string]string{"example.com/test/fake": "1.0.0"}, "state"},
		Changes: []*Change{change}, Drift: []*Change{change},
		Outputs:  []*OutputChange{{"o", Create, cty.NullVal(cty.DynamicPseudoType), cty.DynamicVal.Mark(marks.Sensitive)}},
		Deferred: []*Deferred{{resource.Declaration(), provider, InstancesUnknown, []addrs.Declaration{resource.Declaration()}, nil}},
		Checks:   []Check{{addr.Instance, true}}, State: stored, Schemas: map[Type]*schema.Resource{TypeOf(resource, provider): thing},
		PriorProviders: map[addrs.ProviderConfig]cty.Value{provider: identity},
	}
}

func saveSample(t *testing.T) (path string, content []byte) {
	path = filepath.Join(t.TempDir(), "plan")
	require.NoError(t, os.WriteFile(path, []byte("an older file that anyone could read"), 0o644))
	require.NoError(t, Save(path, sample()))
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return path, content
}

func TestAPlanSurvivesItsFile(t *testing.T) {
	path, content := saveSample(t)
	info, err := os.Stat(path)
	require.NoError(t, err)
	if runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	}
	assert.True(t, bytes.HasPrefix(content, []byte("corbel plan 2\n")))

	got, err := Load(t.Context(), path, nil)
	require.NoError(t, err)
	want := sample()
	assert.True(t, want.State.SameContent(got.State))
	assert.Equal(t, []any{"lineage", uint64(4)}, []any{got.State.Lineage, got.State.Serial})
	for _, p := range []*Plan{want, got} {
		prior, err := p.Prior()
		require.NoError(t, err)
		assert.True(t, prior.Objects[0].Value.RawEquals(p.Changes[0].Before))
		p.State = nil
	}
	assert.Empty(t, difference(want, got))
}

func TestFilesThatAreNoPlans(t *testing.T) {
	_, content := saveSample(t)
	flipped := bytes.Clone(content)
	flipped[len(flipped)-5] ^= 1
	for message, file := range map[string][]byte{
		"not a plan saved by Corbel": []byte(`{"version": 4}`),
		"not a plan saved":           nil,
		"Terraform and OpenTofu":     []byte("PK\x03\x04..."),
		"format version 3":           bytes.Replace(content, []byte("plan 2"), []byte("plan 3"), 1),
		"cut short":                  content[:len(content)/2],
		"short or damaged":           content[:20],
		"damaged":                    flipped,
	} {
		_, err := read(bytes.NewReader(file), int64(len(file)))
		assert.ErrorContains(t, err, message)
	}
	_, err := read(bytes.NewReader(content), MaxFileSize+1)
	assert.ErrorIs(t, err, errTooLarge)
}

// FuzzLoad goes behind the checksum. What loads must also save, and decode its state.
func FuzzLoad(f *testing.F) {
	body, err := marshal(sample())
	require.NoError(f, err)
	f.Add(body)
	f.Fuzz(func(t *testing.T, body []byte) {
		if p, err := unmarshal(body); err == nil {
			_, _ = p.Prior()
			_, err = marshal(p)
			require.NoError(t, err)
		}
	})
}

// FuzzValue reaches the bytes that base64 hides from FuzzLoad.
func FuzzValue(f *testing.F) {
	e := encoder{places: map[string]int{}}
	saved := e.plan(sample())
	f.Add(saved.Changes[0].After.Msgpack, saved.Changes[0].After.Type)
	f.Add([]byte("\x82\xa3any\xc0\xa4rule\xdd\xff\xff\xff\xff"), saved.Changes[0].Before.Type)
	f.Fuzz(func(t *testing.T, encoded []byte, place int) {
		saved.Variables["v"] = &savedValue{Type: place, Msgpack: encoded}
		body, err := json.Marshal(saved)
		require.NoError(t, err)
		_, _ = unmarshal(body)
	})
}

func difference(want, got *Plan) string {
	return cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(keyring.Ring{}, schema.Block{}, cty.GetAttrStep{}, cty.IndexStep{}),
		cmp.Comparer(cty.Value.RawEquals), cmp.Comparer(cty.Type.Equals))
}
