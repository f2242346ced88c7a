package modules_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/modules"
)

func locateIn(t *testing.T, pinned, packed modules.Tree) (modules.Copy, error) {
	const source = "acme/kit/null"
	archive, err := modules.Pack([]modules.Tree{packed})
	require.NoError(t, err)
	records := modules.Records{"": {Source: source, Version: "1.0.0", Dir: ".", Checksum: pinned.Checksum()}}
	bundle, err := modules.OpenBundle(string(records.Encode()), string(archive))
	require.NoError(t, err)
	_, onDisk, err := bundle.Locate("main", modules.Call{Key: "main", Source: source})
	return onDisk, err
}

func TestAnEmbeddedModuleIsVerifiedAndRestored(t *testing.T) {
	newer := modules.Tree{{Name: "main.tf", Content: []byte("# main")}}
	older := modules.Tree{{Name: "gone.tf", Content: []byte("# gone")}, newer[0]}
	_, err := locateIn(t, newer, older)
	require.ErrorContains(t, err, "do not match their checksum")

	dir := t.TempDir()
	root := filepath.Join(dir, modules.Dir, "main")
	unpack := func(tree modules.Tree) {
		onDisk, err := locateIn(t, tree, tree)
		require.NoError(t, err)
		require.NoError(t, onDisk.Write(dir))
	}
	unpack(older)
	unpack(newer)
	assert.NoFileExists(t, filepath.Join(root, "gone.tf"))

	require.NoError(t, os.WriteFile(filepath.Join(root, "built.zip"), nil, 0o600))
	unpack(newer)
	assert.FileExists(t, filepath.Join(root, "built.zip"), "what the module made stays")

	require.NoError(t, os.WriteFile(filepath.Join(root, "main.tf"), nil, 0o600))
	unpack(newer)
	restored, err := modules.ReadTree(root)
	require.NoError(t, err)
	assert.Equal(t, newer, restored)
}
