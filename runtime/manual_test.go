package runtime_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/providers/terraform"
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

func TestTheManualsFleet(t *testing.T) {
	t.Parallel()
	fleet := func(s *infra.Scope) {
		wanted := infra.Variable(s, "revisions", infra.Var[infra.Map[infra.String]]{})
		revisions := infra.ForEach(s, "revision", wanted, func(_, revision infra.String) terraform.Data {
			return terraform.Data{Input: infra.AnyOf(revision)}
		})
		host := func(_, _ infra.String) terraform.Data { return terraform.Data{} }

		hosts := infra.ForEach(s, "host", wanted, host,
			infra.ReplaceEachTriggeredBy(func(key infra.String) infra.Fields { return infra.Fields{infra.Lookup(revisions, key)} }))

		existing := infra.Variable(s, "existing", infra.Var[infra.Map[infra.String]]{Optional: true})
		infra.ImportEach(s, hosts, existing)
	}
	options := runtime.Options{Dir: t.TempDir(), Vars: map[string]any{
		"revisions": map[string]string{"a": "1", "b": "1"}, "existing": map[string]string{"a": "host-a"},
	}}
	result, err := newStack(t, fleet, options).Apply(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []int{1, 3}, []int{result.Imported, result.Added})

	options.Vars["revisions"] = map[string]string{"a": "1", "b": "2"}
	result, err = newStack(t, fleet, options).Apply(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []int{1, 1}, []int{result.Changed, result.Destroyed})
}
