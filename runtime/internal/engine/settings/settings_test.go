package settings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/engine/settings"
)

// configuration returns a value, and a schema that fits it and flags nothing.
func configuration(t *testing.T, text string) (*schema.Block, cty.Value) {
	var value ctyjson.SimpleJSONValue
	require.NoError(t, value.UnmarshalJSON([]byte(text)))
	block := &schema.Block{Attributes: map[string]*schema.Attribute{}}
	for name, member := range value.Type().AttributeTypes() {
		block.Attributes[name] = &schema.Attribute{Type: member, Optional: true}
	}
	return block, value.Value
}

func TestSecretsAreLeftOut(t *testing.T) {
	for _, text := range []string{
		`{"secret_key": "hunter2"}`, `{"access_key": "hunter2"}`, `{"token": "hunter2"}`, `{"credentials": "hunter2"}`,
		`{"client_key": "hunter2"}`, `{"private_key_pem": "hunter2"}`, `{"key": "hunter2"}`, `{"connection_string": "hunter2"}`,
		`{"url": "postgres://me:hunter2@db"}`, `{"url": "https://api?token=hunter2"}`,
		`{"config_raw": "users:\n- token: hunter2"}`, `{"material": "-----BEGIN PRIVATE KEY-----hunter2"}`,
		`{"kubernetes": [{"host": "h", "password": "hunter2"}]}`, `{"exec": [{"env": {"A": "hunter2"}}]}`,
		`{"exec": [{"args": ["--client-secret", "hunter2"]}]}`, `{"headers": {"X-Team": "hunter2"}}`,
		`{"auth_login": [{"parameters": {"role_id": "hunter2"}}]}`,
	} {
		remembered := settings.Remember(configuration(t, text))
		assert.NotContains(t, remembered, "hunter2", text)
		assert.Len(t, settings.Secrets(remembered), 1, text)
	}

	block, value := configuration(t, `{"flagged": "hunter2", "marked": {"a": "hunter2", "b": "shown"}}`)
	block.Attributes["flagged"].Sensitive = true
	remembered := settings.Remember(block, objchange.Mark(value, []cty.Path{cty.GetAttrPath("marked").GetAttr("a")}))
	assert.JSONEq(t, `{"values": {"marked": {"b": "shown"}}, "secret": ["flagged", "marked"]}`, string(remembered))
}

func TestOtherSettingsComeBackWhole(t *testing.T) {
	block, value := configuration(t, `{
		"region": "eu", "max_retries": 3, "skip_credentials_validation": true, "shared_credentials_files": ["a"], "token": "",
		"assume_role": [{"role_arn": "arn:aws:iam::1:role/r", "session_name": "s"}], "endpoints": [{"secretsmanager": "http://localhost"}],
		"exec": [{"args": ["eks", "get-token", "--cluster-name", "c"]}]}`)
	remembered := settings.Remember(block, value)
	assert.Empty(t, settings.Secrets(remembered))
	restored, err := settings.Restore(remembered, block)
	require.NoError(t, err)
	assert.True(t, objchange.Equal(value, restored), restored.GoString())

	older, _ := configuration(t, `{"region": ""}`)
	_, err = settings.Restore(remembered, older)
	assert.ErrorContains(t, err, "this version of the provider has no setting")
}

func TestASecretThatChangesIsNoDifference(t *testing.T) {
	old := settings.Remember(configuration(t, `{"token": "a", "region": "eu"}`))
	assert.Empty(t, settings.Compare(old, settings.Remember(configuration(t, `{"token": "b", "region": "eu", "added": null}`))))
	assert.Equal(t, []settings.Difference{{Name: "token", Was: "secret", Is: "unset"}},
		settings.Compare(old, settings.Remember(configuration(t, `{"region": "eu"}`))))
}
