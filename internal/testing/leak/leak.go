// Package leak searches what a test has printed or stored for a secret.
package leak

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"io/fs"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{12,}`)
	gzipStart = []byte{0x1f, 0x8b, 8}
)

// Holds reports whether content has the text, as it is or under a few layers of base64 and gzip.
// The text should have only letters, digits and hyphens, which no escaping changes.
func Holds(content []byte, text string) bool { return holds(content, []byte(text), 5) }

func holds(content, text []byte, layers int) bool {
	if found := bytes.Contains(content, text); found || layers == 0 {
		return found
	}
	if start := bytes.Index(content, gzipStart); start >= 0 {
		if packed, err := gzip.NewReader(bytes.NewReader(content[start:])); err == nil {
			// What can be read of a damaged stream counts.
			if unpacked, _ := io.ReadAll(packed); holds(unpacked, text, layers-1) {
				return true
			}
		}
	}
	for _, run := range base64Run.FindAll(content, -1) {
		// A run may start with letters that are no part of the encoding.
		for skipped := range 4 {
			if decoded, _ := base64.RawStdEncoding.AppendDecode(nil, run[skipped:]); holds(decoded, text, layers-1) {
				return true
			}
		}
	}
	return false
}

// Files reads all the regular files below dir, by their paths with slashes.
func Files(t testing.TB, dir string) map[string][]byte {
	t.Helper()
	root, files := os.DirFS(dir), map[string][]byte{}
	require.NoError(t, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path], err = fs.ReadFile(root, path)
		}
		return err
	}))
	return files
}
