package runtime_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/runtime"
)

func TestWaysToRefresh(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	stack := newStack(t, func(s *infra.Scope) {
		infra.Add(s, "page", files.File{Path: infra.Str("page"), Content: infra.Str("text")})
	}, runtime.Options{Dir: dir})
	_, err := stack.Apply(t.Context())
	require.NoError(t, err)
	require.NoError(t, os.Remove(filepath.Join(dir, "page")))

	changed, err := stack.Plan(t.Context(), runtime.RefreshChanged())
	require.NoError(t, err)
	assert.True(t, changed.Empty())
	assert.Equal(t, 1, changed.Unread())

	bulk, err := stack.Plan(t.Context(), runtime.RefreshBulk())
	require.NoError(t, err)
	assert.Len(t, bulk.Drift(), 1)

	_, err = stack.Plan(t.Context(), runtime.RefreshBulk(), runtime.SkipRefresh())
	assert.ErrorContains(t, err, "only one of")
	_, err = stack.Refresh(t.Context(), runtime.RefreshChanged())
	assert.ErrorContains(t, err, "or runtime.RefreshChanged")
}
