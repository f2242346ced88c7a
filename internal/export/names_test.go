package export

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClaimedNamesDifferInMoreThanCase(t *testing.T) {
	var n names
	var got []string
	for _, wish := range []string{"a", "a_2", "A", "a", "a_3"} {
		got = append(got, n.claim(wish))
	}
	assert.Equal(t, []string{"a", "a_2", "A_3", "a_4", "a_3_2"}, got)
}

func TestDirectoryNamesSuitEveryFileSystem(t *testing.T) {
	for module, want := range map[string]string{
		"backup-us-east-1": "backup-us-east-1", "Web": "web", "CON": "con_", "lpt1": "lpt1_", "größe": "gr__e",
		strings.Repeat("x", 300): strings.Repeat("x", longestDirectoryName),
	} {
		assert.Equal(t, want, directoryName(module))
	}
}
