//go:build !go1.27

package pack

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"testing"

	"github.com/stretchr/testify/require"
)

var samples = flag.Uint64("samples", 60, "how many inputs to compare with the encoder of Go 1.26")

func TestGzipIsThatOfGo126(t *testing.T) {
	for seed := range *samples {
		content := sample(seed)
		var want bytes.Buffer
		w := gzip.NewWriter(&want)
		_, err := w.Write(content)
		require.NoError(t, errors.Join(err, w.Flush(), w.Close()))
		require.True(t, bytes.Equal(want.Bytes(), Gzip(content)), "seed %d, %d bytes", seed, len(content))
	}
}
