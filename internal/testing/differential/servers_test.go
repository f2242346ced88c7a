//go:build acceptance

package differential

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/examples/gen/kubernetes"
	"github.com/corbel-iac/corbel/examples/gen/vault"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/providers/time"
	"github.com/corbel-iac/corbel/runtime"
)

func stackIn(t *testing.T, dir string, p program) *runtime.Stack {
	t.Helper()
	stack, err := runtime.New(p, runtime.Options{Dir: dir, PluginDir: lab.Mirror(t)})
	require.NoError(t, err)
	return stack
}

func TestAcceptanceOneApplyMakesAKindAndAnObjectOfIt(t *testing.T) {
	t.Setenv("CORBEL_CACHE_DIR", lab.CacheDir(t))
	server := lab.StartKubernetes(t)
	stack := stackIn(t, t.TempDir(), func(s *infra.Scope) {
		infra.Configure(s, kubernetes.Provider{
			Host: infra.Str(server.URL), Token: infra.Str(server.Token), ClusterCaCertificate: infra.File(server.CAFile),
		})
		type object = map[string]any
		kind := infra.Add(s, "kind", kubernetes.Manifest{Manifest: infra.AnyOf(object{
			"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": object{"name": "pizzas.example.com"},
			"spec": object{
				"group": "example.com", "scope": "Namespaced", "names": object{"plural": "pizzas", "kind": "Pizza"},
				"versions": []object{{"name": "v1", "served": true, "storage": true, "schema": object{
					"openAPIV3Schema": object{"type": "object", "properties": object{"topping": object{"type": "string"}}},
				}}},
			},
		})})
		infra.Add(s, "pizza", kubernetes.Manifest{Manifest: infra.AnyOf(object{
			"apiVersion": "example.com/v1", "kind": "Pizza", "metadata": object{"name": "lunch", "namespace": "default"}, "topping": "basil",
		})}, infra.DependsOn(kind))
	})
	result, err := stack.Apply(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []int{2, 2}, []int{result.Added, result.Rounds})

	again, err := stack.Plan(t.Context())
	require.NoError(t, err)
	assert.True(t, again.Empty(), again.String())
	result, err = stack.Destroy(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 2, result.Destroyed)
}

// The provider works with a child token, which it gets for its first call.
func TestAcceptanceApplyOutlastsTheTokenOfItsPlan(t *testing.T) {
	t.Setenv("CORBEL_CACHE_DIR", lab.CacheDir(t))
	server, dir := lab.StartVault(t), t.TempDir()
	mount := func(description, pause string) program {
		return func(s *infra.Scope) {
			infra.Configure(s, vault.Provider{Address: infra.Str(server.URL), Token: infra.Str(server.Token), MaxLeaseTTLSeconds: infra.Num(8)})
			paused := infra.Add(s, description, time.Sleep{CreateDuration: infra.Str(pause)})
			infra.Add(s, "kv", vault.Mount{Path: infra.Str("kv"), Type: infra.Str("kv"), Description: infra.Str(description)}, infra.DependsOn(paused))
		}
	}
	_, err := stackIn(t, dir, mount("first", "0s")).Apply(t.Context())
	require.NoError(t, err)
	result, err := stackIn(t, dir, mount("second", "10s")).Apply(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 1, result.Changed)
}
