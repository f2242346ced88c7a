package files_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/runtime"
)

// Each run creates one object and deletes another at the same path.
func TestFileOutlivesRenamingAndReplacement(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "notes")
	named := func(name string) *runtime.Stack {
		stack, err := runtime.New(func(s *infra.Scope) {
			infra.Add(s, name, files.File{Path: infra.Str("notes"), Content: infra.Str("abc")}, infra.CreateBeforeDestroy())
		}, runtime.Options{Dir: dir})
		require.NoError(t, err)
		return stack
	}
	require.NoError(t, os.WriteFile(path, []byte("abc"), 0o600))
	require.NoError(t, named("old").Import(t.Context(), "files_file.old", "notes"))

	for _, options := range [][]runtime.Option{nil, {runtime.Replace("files_file.new")}} {
		result, err := named("new").Apply(t.Context(), options...)
		require.NoError(t, err)
		require.Equal(t, []int{1, 1}, []int{result.Added, result.Destroyed})
		require.FileExists(t, path)
	}

	_, err := named("new").Destroy(t.Context())
	require.NoError(t, err)
	require.NoFileExists(t, path)
}

// A dependent that fails leaves both halves in the state, as a kill between them does.
func TestAnEntryOutlivesItsDeposedHalf(t *testing.T) {
	for name, finish := range map[string]func(*runtime.Stack) (*runtime.Result, error){
		"apply":      func(s *runtime.Stack) (*runtime.Result, error) { return s.Apply(t.Context()) },
		"no refresh": func(s *runtime.Stack) (*runtime.Result, error) { return s.Apply(t.Context(), runtime.SkipRefresh()) },
		"saved plan": func(s *runtime.Stack) (*runtime.Result, error) {
			path := filepath.Join(t.TempDir(), "plan")
			plan, err := s.Plan(t.Context())
			require.NoError(t, err)
			require.NoError(t, plan.Save(path))
			plan, err = s.LoadPlan(path)
			require.NoError(t, err)
			return s.ApplyPlan(t.Context(), plan)
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			linking := func(path string) *runtime.Stack {
				stack, err := runtime.New(func(s *infra.Scope) {
					notes := infra.Add(s, "notes", files.File{Path: infra.Str("notes"), Content: infra.Str("abc")}, infra.CreateBeforeDestroy())
					inbox := infra.Add(s, "inbox", files.Directory{Path: infra.Str("inbox")}, infra.CreateBeforeDestroy())
					infra.Add(s, "index", files.File{Path: infra.Str(path), Content: infra.Format("%s %s", notes.Path, inbox.Path)})
				}, runtime.Options{Dir: dir})
				require.NoError(t, err)
				return stack
			}
			_, err := linking("index").Apply(t.Context())
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(dir, "taken"), nil, 0o600))
			_, err = linking("taken").Apply(t.Context(), runtime.Replace("files_file.notes", "files_directory.inbox"))
			require.ErrorContains(t, err, "already there")

			stack := linking("index")
			result, err := finish(stack)
			require.NoError(t, err)
			require.Equal(t, []int{0, 2}, []int{result.Destroyed, result.Forgotten})
			require.FileExists(t, filepath.Join(dir, "notes"))
			require.DirExists(t, filepath.Join(dir, "inbox"))
			plan, err := stack.Plan(t.Context())
			require.NoError(t, err)
			require.True(t, plan.Empty(), "%s", plan)

			_, err = stack.Destroy(t.Context())
			require.NoError(t, err)
			require.NoFileExists(t, filepath.Join(dir, "notes"))
		})
	}
}

func TestAFileStaysWhileAnyResourceHasIt(t *testing.T) {
	dir := t.TempDir()
	for _, names := range [][]string{{"a", "b"}, {"b"}, {}} {
		stack, err := runtime.New(func(s *infra.Scope) {
			for _, name := range names {
				infra.Add(s, name, files.File{Path: infra.Str("notes"), Content: infra.Str("abc")})
			}
		}, runtime.Options{Dir: dir})
		require.NoError(t, err)
		_, err = stack.Apply(t.Context())
		require.NoError(t, err)
		_, err = os.Stat(filepath.Join(dir, "notes"))
		require.Equal(t, len(names) > 0, err == nil, names)
	}
}
