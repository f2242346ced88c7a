package statefile_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
)

var realStates = []string{"terraform.json", "opentofu.json"}

func sample(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return content
}

func decode(t testing.TB, content []byte) *state.State {
	t.Helper()
	s, err := statefile.Decode(content)
	require.NoError(t, err)
	return s
}

// meaning reads a file without this package, keeping every digit, less a default that only some writers spell out.
func meaning(t *testing.T, content []byte) map[string]any {
	t.Helper()
	var file map[string]any
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&file))
	for _, resource := range file["resources"].([]any) {
		for _, instance := range resource.(map[string]any)["instances"].([]any) {
			if members := instance.(map[string]any); members["identity_schema_version"] == json.Number("0") {
				delete(members, "identity_schema_version")
			}
		}
	}
	return file
}

func TestRealStatesLoseNothing(t *testing.T) {
	for _, name := range realStates {
		t.Run(name, func(t *testing.T) {
			content := sample(t, name)
			for _, feature := range []string{`"deposed"`, `"tainted"`, `"module.numbered[1]"`, `"index_key"`, `"check_results"`} {
				require.Contains(t, string(content), feature)
			}
			assert.Equal(t, meaning(t, content), meaning(t, statetest.Encode(t, decode(t, content))))
		})
	}
}

func TestRareAndUnknownKeysAreKept(t *testing.T) {
	content := []byte(`{"version": 4, "terraform_version": "9.0.0", "serial": 18446744073709551615, "lineage": "l", "later": [1],
		"outputs": {"old": {"value": "x", "type": "string", "deprecated": "use new"}},
		"resources": [{"module": "module.m[0]", "mode": "managed", "type": "a_b", "name": "c", "each": "list",
			"provider": "module.m.provider[\"example.com:8443/n/a\"].alias", "instances": [
			{"index_key": 0, "schema_version": 3, "attributes_flat": {"id": "1", "tags.%": "0"}, "sensitive_attributes": [],
				"depends_on": ["a_b.d"], "skip_destroy": true, "private": "AAEC"},
			{"index_key": "0", "schema_version": 0, "attributes": {"n": 1e400}, "sensitive_attributes": [],
				"identity_schema_version": 2, "identity": {"arn": "x"}, "corbel_prevent_destroy": true}]}]}`)
	assert.Equal(t, meaning(t, content), meaning(t, statetest.Encode(t, decode(t, content))))
}

func TestTerraform012Addresses(t *testing.T) {
	s := decode(t, []byte(`{"version": 4, "resources": [{"mode": "managed", "type": "terraform_data", "name": "a",
		"provider": "provider.aws.tokyo", "instances": [{"dependencies": ["module.m.aws_vpc.x[0]", "data.aws_ami.y"]}]}]}`))
	object := s.Objects[statetest.Addr("a")]
	assert.Equal(t, addrs.ProviderConfig{Source: addrs.Source{Namespace: "hashicorp", Type: "aws"}, Alias: "tokyo"}, object.Provider)
	assert.Equal(t, "[data.aws_ami.y module.m.aws_vpc.x]", fmt.Sprint(object.Dependencies.Closure()))
}

func TestOwnKeysSurvive(t *testing.T) {
	s := state.New()
	for i, alias := range []string{"old", "new"} {
		object := statetest.Object(alias)
		object.Provider.Alias, object.PreventDestroy = alias, true
		object.SensitivePaths = []cty.Path{cty.GetAttrPath("input").IndexInt(1).IndexString("k")}
		s.Objects[statetest.Addr("a").Instance.Resource.Instance(addrs.IntKey(i)).Current()] = object
	}
	deposed := statetest.Addr("b")
	deposed.Deposed = state.NewDeposedKey()
	s.Interrupt(statetest.Creation("c"), state.Operation{Action: state.Delete, Addr: deposed})
	assert.True(t, s.SameContent(decode(t, statetest.Encode(t, s))))
}

func TestStrayBytesNeverMakeAnUnreadableFile(t *testing.T) {
	build := func(text string) *state.State {
		s, object := state.New(), statetest.Object("a")
		object.Attributes = []byte(`{"id":"` + text + `"}`)
		s.Objects[statetest.Addr(text).Instance.Resource.Instance(addrs.StringKey(text)).Current()] = object
		s.Outputs[text] = &state.Output{Value: cty.StringVal(text)}
		return s
	}
	assert.True(t, build("caf\uFFFD").SameContent(decode(t, statetest.Encode(t, build("caf\xe9")))))
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"version":4,"serial":1,"lineage":"l","outputs":{"o":{"value":[1],"type":["set","number"]}},"resources":[` +
		`{"module":"module.m[\"k\"]","mode":"managed","type":"a_b","name":"c","provider":"provider[\"h.io/n/a\"].x","instances":[` +
		`{"index_key":0,"deposed":"01234567","status":"tainted","attributes":{"id":"1"},"private":"AAEC","dependencies":["a_b.d"],` +
		`"sensitive_attributes":[[{"type":"get_attr","value":"id"},{"type":"index","value":{"value":0,"type":"number"}}]]},` +
		`{"provider":"provider[\"h.io/n/a\"].x[\"k\"]","attributes_flat":{"a":"b"}}]}],` +
		`"corbel_interrupted":[{"create":{"mode":"managed","type":"a_b","name":"e"}}]}`))
	f.Add([]byte(`{"version":4,"outputs":{"o":{"value":{"a":[1.5,null]},"type":["object",{"a":["tuple",["number","dynamic"]]}]}}}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		s, err := statefile.Decode(content)
		if err != nil {
			return
		}
		saved := statetest.Encode(t, s)
		again := decode(t, saved)
		require.Equal(t, s.Addresses(), again.Addresses())
		require.Equal(t, string(saved), string(statetest.Encode(t, again)))
	})
}

func TestDependenciesOnEphemeralResourcesAreKept(t *testing.T) {
	file := []byte(`{"version": 4, "terraform_version": "1.11.5", "serial": 1, "lineage": "l", "outputs": {}, "resources": [{
		"mode": "managed", "type": "terraform_data", "name": "a", "provider": "provider[\"terraform.io/builtin/terraform\"]",
		"instances": [{"schema_version": 0, "attributes": {}, "sensitive_attributes": [],
			"dependencies": ["ephemeral.plain", "ephemeral.random_password.p", "module.m.ephemeral.random_password.p"]}]}]}`)
	assert.Equal(t, meaning(t, file), meaning(t, statetest.Encode(t, decode(t, file))))
}
