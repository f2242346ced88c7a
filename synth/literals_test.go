package synth_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/examples/gen/kubernetes"
	"github.com/corbel-iac/corbel/examples/gen/vault"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/null"
	"github.com/corbel-iac/corbel/synth/hcl"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func exported(t *testing.T, program func(*infra.Scope)) string {
	export, err := hcl.Render(synthtest.Synth(t, program).Graph)
	require.NoError(t, err)
	return fmt.Sprint(export.Files())
}

func TestCredentialsThatProvidersDoNotFlagAreSecret(t *testing.T) {
	secret := infra.Str("hunter2")
	text := exported(t, func(s *infra.Scope) {
		infra.Configure(s, aws.Provider{AccessKey: secret, SecretKey: secret, Token: secret, Region: infra.Str("eu-north-1")})
		infra.Configure(s, kubernetes.Provider{Password: secret, ClientKey: secret})
		infra.Configure(s, vault.Provider{
			TokenName:         infra.Str("deployer"),
			AuthLoginUserpass: infra.ListOf(vault.Provider_AuthLoginUserpass{Username: infra.Str("ann"), Password: secret}),
		})
	})
	assert.NotContains(t, text, "hunter2")
	for _, plain := range []string{"eu-north-1", "deployer", `"ann"`} {
		assert.Contains(t, text, plain)
	}
}

func TestAConditionThatHoldsForLiteralsIsLeftOut(t *testing.T) {
	text := exported(t, func(s *infra.Scope) {
		infra.Add(s, "x", null.Resource{}, infra.Precondition(infra.Greater(infra.Length(infra.Str("abcd")), 3), "too short"))
	})
	assert.Contains(t, text, `"null_resource" "x"`)
	assert.NotContains(t, text, "condition")
}

func TestAsConvertsAtEveryDepth(t *testing.T) {
	type service struct {
		infra.Object
		Port, Owner infra.String
		Weights     infra.List[infra.Number]
	}
	g := synthtest.Synth(t, func(*infra.Scope) {})
	document := infra.YAMLDecode(`{web: {port: 80, weights: ["1", 2]}, db: {port: 5432}}`)
	services := infra.As[infra.Map[service]](document)
	assert.True(t, synthtest.Value(g, services.Get("web").Port.Is("80")))
	assert.True(t, synthtest.Value(g, infra.Contains(services.Get("web").Weights, infra.Num(1))))
	assert.True(t, synthtest.Value(g, infra.And(infra.IsNull(services.Get("db").Owner), infra.IsNull(services.Get("db").Weights))))

	set := infra.As[infra.List[infra.String]](infra.AnyOf(infra.ToSet(infra.Strs("b", "a"))))
	assert.Equal(t, "a", synthtest.Value(g, set.At(0)))
}
