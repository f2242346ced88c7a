package main

import (
	"testing"

	"github.com/corbel-iac/corbel/synth/synthtest"
)

// The test looks at the program's graph, so it starts no provider and changes nothing.
func TestChecksumsFollowTheGreeting(t *testing.T) {
	g := synthtest.Synth(t, Program)
	g.AssertEdge("files_file.checksums", "files_file.greeting")
}
