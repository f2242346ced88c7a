package tf_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/diag"
	_ "github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/synth"
)

func includeHere(s *infra.Scope) { tf.Include(s, ".") }

func write(t testing.TB, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

var expectation = regexp.MustCompile(`# error: (.*)`)

// Each top directory of the archive is a configuration. A comment says which error its line must get, and no other line may get one.
func TestMistakesAreRefusedByNameAndLine(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/refused.txtar")
	require.NoError(t, err)
	root, expected := t.TempDir(), map[string]map[string]string{}
	for _, file := range archive.Files {
		write(t, root, file.Name, string(file.Data))
		name, _, _ := strings.Cut(file.Name, "/")
		if expected[name] == nil {
			expected[name] = map[string]string{}
		}
		for i, line := range strings.Split(string(file.Data), "\n") {
			if match := expectation.FindStringSubmatch(line); match != nil {
				expected[name][filepath.Join(root, file.Name)+":"+strconv.Itoa(i+1)] = match[1]
			}
		}
	}
	for name, lines := range expected {
		t.Run(name, func(t *testing.T) {
			_, err := synth.Synth(includeHere, synth.Dir(filepath.Join(root, name)))
			require.Error(t, err)
			got := map[string]string{}
			for _, problem := range diag.FromError(err).Only(diag.Error) {
				place := problem.Pos.File + ":" + strconv.Itoa(problem.Pos.Line)
				got[place] += problem.Summary + " " + problem.Detail
				assert.Contains(t, lines, place, problem.Error())
			}
			for place, text := range lines {
				assert.Contains(t, got[place], text, place)
			}
		})
	}
}
