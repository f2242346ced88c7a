package calls

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/builtin"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/localfile"
)

func TestRemoteState(t *testing.T) {
	dir, remote := t.TempDir(), &program.RemoteState{Backend: localfile.Backend{}}
	_, problems := readRemoteState(t.Context(), remote, builtin.RemoteStateConfig(remote), dir, keyring.Ring{})
	assert.ErrorContains(t, problems.Err(), "the other stack has no state")

	require.NoError(t, os.WriteFile(filepath.Join(dir, "terraform.tfstate"), []byte(`{
		"version": 4, "terraform_version": "1.11.0", "serial": 1, "lineage": "a", "resources": [],
		"outputs": {"open": {"value": "a", "type": "string"}, "secret": {"value": true, "type": "bool", "sensitive": true}}
	}`), 0o600))
	got, problems := readRemoteState(t.Context(), remote, builtin.RemoteStateConfig(remote), dir, keyring.Ring{})
	require.Empty(t, problems)
	described, err := builtin.Provider{}.Schema().DataSources.Lookup("terraform_remote_state")
	require.NoError(t, err)
	assert.Empty(t, got.Type().TestConformance(described.Block.Type()))
	assert.Equal(t, "local", got.GetAttr("backend").AsString())
	want := cty.ObjectVal(map[string]cty.Value{"open": cty.StringVal("a"), "secret": cty.True.Mark(marks.Sensitive)})
	assert.True(t, want.RawEquals(got.GetAttr("outputs")), "%#v", got)
}
