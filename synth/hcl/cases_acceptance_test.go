//go:build acceptance

package hcl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/examples/gen/kubernetes"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/internal/testing/twin"
)

// stored gives the attributes of the root module's resources, by name.
func stored(t *testing.T, tw *twin.Twin) map[string]map[string]any {
	var state tfjson.State
	require.NoError(t, state.UnmarshalJSON([]byte(tw.Tofu.Run(t, "show", "-json"))))
	attributes := map[string]map[string]any{}
	for _, resource := range state.Values.RootModule.Resources {
		attributes[resource.Name] = resource.AttributeValues
	}
	return attributes
}

func TestAcceptanceValuesReachProvidersUnchanged(t *testing.T) {
	t.Parallel()
	tw := twin.New(t, twin.Stack{Program: func(s *infra.Scope) {
		texts(s)
		emptyValues(s)
	}})
	check := func() {
		for i, want := range wantedTexts(t) {
			got, err := os.ReadFile(filepath.Join(tw.Tofu.Dir, "out", fmt.Sprint(i)))
			require.NoError(t, err)
			assert.Equal(t, want, string(got))
		}
		state := stored(t, tw)
		assert.Subset(t, state["empty"], map[string]any{"special": false, "min_lower": 0.0, "override_special": "", "keepers": map[string]any{}})
		assert.Subset(t, state["unset"], map[string]any{"special": true, "override_special": nil, "keepers": nil})
		assert.Equal(t, []any{}, state["list"]["input"])
	}
	tw.Validate()
	tw.CorbelApply()
	check()
	tw.TofuPlanIsEmpty()
	tw.CorbelDestroy()
	require.NoFileExists(t, filepath.Join(tw.Tofu.Dir, "out", "0"))
	tw.TofuApply()
	check()
	tw.CorbelPlanIsEmpty()
}

func TestAcceptanceManifest(t *testing.T) {
	t.Parallel()
	cluster := lab.StartKubernetes(t)
	tw := twin.New(t, twin.Stack{Program: func(s *infra.Scope) {
		infra.Configure(s, kubernetes.Provider{
			Host: infra.Str(cluster.URL), Token: infra.Sensitive(infra.Str(cluster.Token)), ClusterCaCertificate: infra.File(cluster.CAFile),
		})
		manifest(s)
	}})
	tw.CorbelApply()
	tw.HandOver()
}

// One plan by OpenTofu judges all the cases for AWS, whose provider is slow to start.
func TestAcceptanceBlocksRulesAndSetsOnAWS(t *testing.T) {
	t.Parallel()
	moto, dir := lab.StartMoto(t), t.TempDir()
	stack := func(changed bool) twin.Stack {
		return twin.Stack{Dir: dir, Env: moto.Environ(), Program: func(s *infra.Scope) {
			url := infra.Str(moto.URL)
			infra.Configure(s, aws.Provider{
				Region: infra.Str("us-east-1"), AccessKey: infra.Str("lab"), SecretKey: infra.Sensitive(infra.Str(lab.Secret)),
				SkipMetadataAPICheck: infra.Str("true"),
				Endpoints:            infra.ListOf(aws.Provider_Endpoints{Sts: url, Iam: url, Ec2: url, Acm: url, Wafv2: url}),
			})
			webACL(s)
			securityGroups(s, changed)
			firstOfASet(s)
		}}
	}
	twin.Apply(t, stack(false))
	tw := twin.New(t, stack(true))

	var corbel, tofu []string
	planned := tw.CorbelPlan()
	for _, change := range planned.Changes() {
		corbel = append(corbel, fmt.Sprint(change.Action, " ", change.Address))
	}
	document, err := planned.JSON()
	require.NoError(t, err)
	var parsed tfjson.Plan
	require.NoError(t, parsed.UnmarshalJSON(document))
	for _, change := range parsed.ResourceChanges {
		if !change.Change.Actions.NoOp() {
			assert.Equal(t, []any{}, change.Change.After.(map[string]any)["ingress"])
		}
	}
	for line := range strings.Lines(tw.Tofu.Run(t, "plan")) {
		if change, ok := strings.CutPrefix(strings.TrimSpace(line), "# "); ok && strings.Contains(change, " be ") {
			tofu = append(tofu, change)
		}
	}
	assert.Equal(t, []string{"update aws_security_group.emptied"}, corbel)
	assert.Equal(t, []string{"aws_security_group.emptied will be updated in-place"}, tofu)
}
