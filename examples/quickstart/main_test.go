package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/runtime"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func TestGraph(t *testing.T) {
	g := synthtest.Synth(t, Program)

	g.AssertEdge("files_file.sums", "module.staging.files_file.page")
	g.AssertProvider("module.production.files_file.page", "files.production")
	g.AssertParallel("module.staging", "module.production")
	g.AssertNoWarnings()
	g.AssertGolden("testdata/hcl")

	page := synthtest.Resource[files.File](g, "module.staging.files_file.page")
	assert.Equal(t, "public/index.html", synthtest.Value(g, page.Path))
}

func TestApplyAndDestroy(t *testing.T) {
	dir := t.TempDir()
	stack, err := runtime.New(Program, runtime.Options{Dir: dir})
	require.NoError(t, err)
	_, err = stack.Apply(t.Context())
	require.NoError(t, err)

	page := filepath.Join("out", "staging", "public", "index.html")
	sums, err := os.ReadFile(filepath.Join(dir, "out", "SHA256SUMS"))
	require.NoError(t, err)
	assert.Contains(t, string(sums), fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte("<h1>Hello from staging</h1>\n")), page))

	plan, err := stack.Plan(t.Context())
	require.NoError(t, err)
	assert.True(t, plan.Empty(), plan.String())

	_, err = stack.Destroy(t.Context())
	require.NoError(t, err)
	assert.NoFileExists(t, filepath.Join(dir, page))
}
