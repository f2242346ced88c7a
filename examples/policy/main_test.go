package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/runtime"
)

func TestOnlyPlansThatDeleteFail(t *testing.T) {
	dir := t.TempDir()
	stack := func(pages ...files.File) *runtime.Stack {
		made, err := runtime.New(func(s *infra.Scope) {
			infra.Configure(s, files.Provider{Root: infra.Str("site")})
			for _, page := range pages {
				infra.Add(s, "page", page)
			}
		}, runtime.Options{Dir: dir})
		require.NoError(t, err)
		return made
	}
	verdict := func(pages ...files.File) error {
		plan, err := stack(pages...).Plan(t.Context())
		require.NoError(t, err)
		document, err := plan.JSON()
		require.NoError(t, err)
		return check(bytes.NewReader(document))
	}
	page := func(path, content string) files.File {
		return files.File{Path: infra.Str(path), Content: infra.Str(content)}
	}

	assert.NoError(t, verdict(page("a.txt", "one")))
	_, err := stack(page("a.txt", "one")).Apply(t.Context())
	require.NoError(t, err)

	assert.NoError(t, verdict(page("a.txt", "two")))
	assert.EqualError(t, verdict(page("b.txt", "one")), "files_file.page would be deleted and replaced")
	assert.EqualError(t, verdict(), "files_file.page would be deleted")
}

func TestWhatIsNotAPlanFails(t *testing.T) {
	for _, input := range []string{"", "{}", "No changes.", `{"format_version": "1.0", "values": {}}`} {
		assert.ErrorContains(t, check(strings.NewReader(input)), "not a plan", input)
	}
}
