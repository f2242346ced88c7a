package runtime_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/runtime"
)

// docs/lifecycle.md quotes these programs.
func TestTheManualsRefactoring(t *testing.T) {
	t.Parallel()
	options := runtime.Options{Dir: t.TempDir()}
	file := func(path string) files.File { return files.File{Path: infra.Str(path), Content: infra.Str("text")} }

	_, err := newStack(t, func(s *infra.Scope) {
		infra.Configure(s, files.Provider{Root: infra.Str("out")})
		infra.Add(s, "index", file("index.html"), infra.PreventDestroy(),
			infra.IgnoreChanges(func(self *files.File) infra.Fields { return infra.Fields{self.Content} }),
			infra.Postcondition(func(self *files.File) infra.Bool { return infra.Not(self.Content.Is("")) }, "the page is empty"))
		infra.Add(s.Module("static"), "logo", file("logo.svg"))
		infra.Add(s, "legacy", file("robots.txt"))
	}, options).Apply(t.Context())
	require.NoError(t, err)

	result, err := newStack(t, func(s *infra.Scope) {
		infra.Configure(s, files.Provider{Root: infra.Str("out")})
		home := infra.Add(s, "home", file("index.html"))
		infra.Moved(s, "files_file.index", home)

		assets := s.Module("assets")
		infra.Add(assets, "logo", file("logo.svg"))
		infra.Moved(s, "module.static", assets)

		infra.Import(s, infra.Add(s, "robots", file("robots.txt")), "robots.txt")
		infra.Forget(s, "files_file.legacy")
	}, options).Apply(t.Context())
	require.NoError(t, err)
	result.Outputs = runtime.Outputs{}
	assert.Equal(t, &runtime.Result{Moved: 2, Imported: 1, Forgotten: 1, Rounds: 1}, result)
}
