// Package leak searches what a test has printed or stored for a secret.
package leak

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

const shortestRun = 12

var gzipStart = []byte{0x1f, 0x8b, 8}

// Holds reports whether content has the text, as it is or under a few layers of base64 and gzip.
// The text should have only letters, digits and hyphens, which no escaping changes.
func Holds(content []byte, text string) bool { return Find(content, []string{text}) != "" }

// Find is Holds for several texts. It returns the first that it finds, or "".
func Find(content []byte, texts []string) string { return find(content, texts, 5) }

func find(content []byte, texts []string, layers int) string {
	if i := slices.IndexFunc(texts, func(text string) bool { return bytes.Contains(content, []byte(text)) }); i >= 0 {
		return texts[i]
	}
	for inner := range unwrap(content) {
		if layers == 0 {
			break
		}
		if found := find(inner, texts, layers-1); found != "" {
			return found
		}
	}
	return ""
}

// unwrap yields what can be decoded of content, damaged or not.
func unwrap(content []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if start := bytes.Index(content, gzipStart); start >= 0 {
			if packed, err := gzip.NewReader(bytes.NewReader(content[start:])); err == nil {
				if unpacked, _ := io.ReadAll(packed); !yield(unpacked) {
					return
				}
			}
		}
		for run := range bytes.FieldsFuncSeq(content, outsideBase64) {
			// A run may start with letters that are no part of the encoding.
			for skipped := 0; skipped < 4 && len(run) >= shortestRun; skipped++ {
				if decoded, _ := base64.RawStdEncoding.AppendDecode(nil, run[skipped:]); !yield(decoded) {
					return
				}
			}
		}
	}
}

func outsideBase64(r rune) bool {
	return r != '+' && r != '/' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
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
