package export

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/addrs"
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

func TestNamesForWhatCrossesAModule(t *testing.T) {
	for address, want := range map[string]string{
		"aws_subnet.public": "public_subnet_id", "aws_vpc.this": "vpc_id", "aws_vpc.shared-vpc": "shared_vpc_id", "data.http.page": "page_http_id",
	} {
		r, err := addrs.ParseResource(address)
		require.NoError(t, err)
		assert.Equal(t, want, resourceName(r.Declaration(), ".id"))
	}
	for one, several := range map[string]string{"id": "ids", "policy": "policies", "key": "keys", "address": "addresses", "box": "boxes"} {
		assert.Equal(t, several, plural(one))
		assert.Equal(t, one, singular(several))
	}
}
