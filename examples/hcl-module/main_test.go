package main

import (
	"testing"

	"github.com/corbel-iac/corbel/synth/synthtest"
)

func TestGraph(t *testing.T) {
	g := synthtest.Synth(t, Program)

	g.AssertEdge("local_file.release", "module.live.local_file.page")
	g.AssertEdge("module.live.local_file.page", "module.live.random_pet.release")
	g.AssertNoWarnings()
	g.AssertGolden("testdata/hcl")
}
