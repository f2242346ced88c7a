package style

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPrintEachKeepsTheOrder(t *testing.T) {
	for _, count := range []int{0, 1, share, share + 1, 2 * share, 21*share + 7} {
		var lines []string
		for i := range count {
			lines = append(lines, strconv.Itoa(i)+"\n")
		}
		var text strings.Builder
		w := NewWriter(&text, false)
		PrintEach(w, lines, func(w *Writer, line string) { w.Print(line) })
		require.NoError(t, w.Flush())
		assert.Equal(t, strings.Join(lines, ""), text.String())
	}
}
