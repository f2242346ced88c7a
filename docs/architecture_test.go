package docs_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheArchitectureMatchesTheTree(t *testing.T) {
	_, tree, _ := strings.Cut(read(t, "architecture.md"), "## The tree")
	tree, _, _ = strings.Cut(tree, "\n## ")
	var listed []string
	for _, row := range regexp.MustCompile("(?m)^\\| (`.*?`) \\|").FindAllStringSubmatch(tree, -1) {
		listed = append(listed, strings.Split(strings.ReplaceAll(row[1], "`", ""), ", ")...)
	}
	for _, dir := range listed {
		assert.DirExists(t, filepath.Join("..", dir))
	}
	for _, parent := range []string{"internal", "runtime/internal"} {
		dirs, err := filepath.Glob(filepath.Join("..", parent, "*"))
		require.NoError(t, err)
		require.NotEmpty(t, dirs)
		for _, dir := range dirs {
			assert.Contains(t, listed, parent+"/"+filepath.Base(dir))
		}
	}
}
