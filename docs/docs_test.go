// Package docs_test keeps the manual in step with the code.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func pages(t *testing.T) []string {
	names, err := filepath.Glob("*.md")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	return names
}

const readme = "../README.md"

var (
	snippet     = regexp.MustCompile("(?s)(?:<!-- from: (\\S+\\.go) -->\n)?```go\n(.*?)```")
	code        = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	indentation = regexp.MustCompile(`(?m)^[ \t]+`)
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestSnippetsAreExcerptsOfCompiledCode(t *testing.T) {
	for _, page := range append(pages(t), readme) {
		for _, match := range snippet.FindAllStringSubmatch(read(t, page), -1) {
			file, excerpt := match[1], match[2]
			require.NotEmpty(t, file, "%s: this needs <!-- from: FILE.go --> above it:\n%s", page, excerpt)
			require.NotContains(t, file, "testdata", "%s: go test does not compile it", page)
			source := indentation.ReplaceAllString(read(t, filepath.Join("..", file)), "")
			if !strings.Contains(source, indentation.ReplaceAllString(excerpt, "")) {
				t.Errorf("%s: %s does not have\n%s", page, file, excerpt)
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range append(pages(t), readme) {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(read(t, page), ""), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); !assert.NoError(t, err, page) || match[2] == "" {
				continue
			}
			var anchors []string
			for _, title := range heading.FindAllStringSubmatch(read(t, target), -1) {
				anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
			}
			assert.Contains(t, anchors, match[2], "%s links to %s", page, target)
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	for _, page := range pages(t) {
		assert.True(t, strings.Contains(read(t, readme), "(docs/"+page+")"), page)
	}
}
