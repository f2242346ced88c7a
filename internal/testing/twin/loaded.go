package twin

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/stretchr/testify/require"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/runtime"
)

// LoadedPlanIsTheSame checks that Corbel plans the same for the export, read back with tf.Include, as for the program.
func (tw *Twin) LoadedPlanIsTheSame() {
	tw.t.Helper()
	options := tw.options
	options.Vars = map[string]any{}
	for _, v := range tw.program.Variables {
		if given, ok := tw.options.Vars[v.Name]; ok {
			options.Vars[v.Name] = given
		}
	}
	for name, secret := range tw.Export.Secrets {
		secret, _ = secret.UnmarkDeep()
		text, err := ctyjson.Marshal(secret, secret.Type())
		require.NoError(tw.t, err)
		var plain any
		require.NoError(tw.t, json.Unmarshal(text, &plain))
		options.Vars[name] = plain
	}
	loaded, err := runtime.New(func(s *infra.Scope) {
		if backend, ok := tw.program.Backend.(infra.Backend); ok {
			infra.StoreState(s, backend)
		}
		tf.Include(s, ".")
	}, options)
	require.NoError(tw.t, err, "loading the export")
	p, err := loaded.Plan(tw.t.Context())
	require.NoError(tw.t, err, "planning the export")
	require.Equal(tw.t, tw.changes(tw.CorbelPlan()), tw.changes(p))
}

// changes is by address.
func (tw *Twin) changes(p *runtime.Plan) map[string]any {
	tw.t.Helper()
	text, err := p.JSON()
	require.NoError(tw.t, err)
	var document struct {
		Resources []struct {
			Address string
			Change  any
		} `json:"resource_changes"`
		Outputs map[string]any `json:"output_changes"`
	}
	require.NoError(tw.t, json.Unmarshal(text, &document))
	changes := map[string]any{}
	maps.Copy(changes, document.Outputs)
	// The export has null outputs of its own, which only carry conditions.
	maps.DeleteFunc(changes, func(name string, _ any) bool { return strings.HasPrefix(name, "corbel_") })
	for _, r := range document.Resources {
		changes[r.Address] = r.Change
	}
	return changes
}
