package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/examples/gen/kubernetes"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func TestOrder(t *testing.T) {
	g := synthtest.Synth(t, Program)

	g.AssertEdge("aws_eks_node_group.batch", "aws_iam_role_policy_attachment.nodes")
	g.AssertEdge("provider.kubernetes", "aws_eks_cluster.this")
	g.AssertPath("kubernetes_namespace_v1.orders", "aws_eks_cluster.this")
	g.AssertParallel("aws_db_instance.orders", "aws_eks_cluster.this")
	g.AssertNoWarnings()
	g.AssertGolden("testdata/hcl")
	assert.Len(t, g.Instances("aws_iam_role_policy_attachment.nodes"), 3)
}

func TestWorkloadsKnowTheDatabase(t *testing.T) {
	g := synthtest.Synth(t, Program)

	settings := synthtest.Resource[kubernetes.ConfigMapV1](g, "kubernetes_config_map_v1.database")
	data := synthtest.Entries(g, settings.Data)
	assert.Equal(t, []string{"aws_db_instance.orders.address"}, synthtest.References(data["host"]))
	assert.Equal(t, "orders", synthtest.Value(g, data["name"]))
	assert.Equal(t, "orders", synthtest.Value(g, settings.Metadata.Namespace))
}
