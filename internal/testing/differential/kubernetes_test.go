//go:build acceptance

package differential

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/examples/gen/kubernetes"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/internal/testing/twin"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/runtime"
)

func TestAcceptanceOneApplyReachesAClusterThatWasUnknown(t *testing.T) {
	t.Setenv("CORBEL_CACHE_DIR", lab.CacheDir(t))
	server := lab.StartKubernetes(t)
	program := func(s *infra.Scope) {
		cluster := infra.Add(s, "cluster", terraform.Data{Input: infra.AnyOf(map[string]any{
			"host": server.URL, "token": server.Token, "ca": infra.File(server.CAFile),
		})})
		setting := func(name string) infra.String { return infra.As[infra.String](cluster.Output.Get(name)) }
		infra.Configure(s, kubernetes.Provider{Host: setting("host"), Token: setting("token"), ClusterCaCertificate: setting("ca")})
		infra.Add(s, "settings", kubernetes.Manifest{Manifest: infra.AnyOf(map[string]any{
			"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]string{"stage": "converged"},
			"metadata": map[string]string{"name": "settings", "namespace": "default"},
		})})
	}
	fetch := func() string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/api/v1/namespaces/default/configmaps/settings", nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+server.Token)
		response, err := server.Client(t).Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return string(body)
	}

	tofu := twin.New(t, twin.Stack{Program: program}).Tofu
	assert.Contains(t, tofu.Try(t, "plan").Stderr, "Failed to construct REST client")

	stack, err := runtime.New(program, runtime.Options{Dir: t.TempDir(), PluginDir: lab.Mirror(t)})
	require.NoError(t, err)
	var deferred [][]runtime.Deferral
	_, err = stack.Apply(t.Context(), runtime.Review(func(p *runtime.Plan) error {
		deferred = append(deferred, p.Deferred())
		return nil
	}))
	require.NoError(t, err)
	assert.Equal(t, [][]runtime.Deferral{{{Address: "kubernetes_manifest.settings", WaitsFor: []string{"terraform_data.cluster"}}}, nil}, deferred)
	assert.Contains(t, fetch(), `"stage":"converged"`)

	again, err := stack.Plan(t.Context())
	require.NoError(t, err)
	assert.True(t, again.Empty(), again.String())

	result, err := stack.Destroy(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 2, result.Destroyed)
	assert.Contains(t, fetch(), `"reason":"NotFound"`)
}
