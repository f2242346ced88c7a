package files_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/diag"
)

func TestDirectoryIsCreatedImportedAndDeleted(t *testing.T) {
	d := start(t)
	args := arguments{"path": "var/log"}
	dir := d.create(directory, args)
	assert.DirExists(t, d.path("var/log"))
	assert.True(t, dir.settled(args))

	imported, problems := d.adopt(directory, "var/log/")
	require.Empty(t, problems)
	assert.True(t, imported.state.RawEquals(dir.state))

	require.Empty(t, dir.apply(nil))
	assert.Empty(t, d.list("var"))
	require.Empty(t, imported.refresh())
	assert.True(t, imported.state.IsNull())
}

func TestDirectoryWithContentStays(t *testing.T) {
	d := start(t)
	dir := d.create(directory, arguments{"path": "data"})
	d.write("data/notes", "precious")

	problems := dir.apply(nil)
	require.Len(t, problems, 1)
	assert.Equal(t, diag.Warning, problems[0].Severity)
	assert.Equal(t, "precious", d.read("data/notes"))
}

func TestFileInADirectorysPlaceStays(t *testing.T) {
	d := start(t)
	args := arguments{"path": "data"}
	dir := d.create(directory, args)
	require.NoError(t, os.Remove(d.path("data")))
	d.write("data", "precious")

	require.Empty(t, dir.apply(nil))
	assert.ErrorContains(t, dir.apply(args).Err(), "another kind")
	assert.Equal(t, "precious", d.read("data"))
}
