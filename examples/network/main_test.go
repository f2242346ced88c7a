package main

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/draw"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func TestServerAndDatabaseShareOnlyTheNetwork(t *testing.T) {
	g := synthtest.Synth(t, Program)

	g.AssertEdge("module.server.aws_instance.this", "module.vpc.aws_subnet.public")
	g.AssertPath("module.database.aws_db_instance.this", "module.vpc.aws_vpc.this")
	g.AssertParallel("module.server", "module.database")
	g.AssertNoWarnings()
	g.AssertGolden("testdata/hcl")

	server := synthtest.Resource[aws.Instance](g, "module.server.aws_instance.this")
	assert.Equal(t, "t3.small", synthtest.Value(g, server.InstanceType))
	assert.Len(t, g.Instances("module.vpc.aws_subnet.public"), 2)
}

func TestNoPortIsOpenToTheWorld(t *testing.T) {
	g := synthtest.Synth(t, Program)

	synthtest.AssertEach(g, func(_ string, group aws.SecurityGroup) error {
		for _, rule := range synthtest.Items(g, group.Ingress) {
			for _, block := range synthtest.Items(g, rule.CidrBlocks) {
				if synthtest.Value(g, block) == "0.0.0.0/0" {
					return errors.New("a port is open to the world")
				}
			}
		}
		return nil
	})
}

func TestTheReadmesPictureIsCurrent(t *testing.T) {
	graph, err := synth.Synth(Program)
	require.NoError(t, err)
	var drawn strings.Builder
	require.NoError(t, draw.Write(&drawn, graph, draw.Options{Format: draw.SVG}))

	committed, err := os.ReadFile("../../docs/images/network.svg")
	require.NoError(t, err)
	assert.Equal(t, drawn.String(), string(committed), "go run ./examples/network graph --format svg > docs/images/network.svg")
}
