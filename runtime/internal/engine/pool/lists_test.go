package pool_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/engine/pool"
)

func TestOnlyTheDocumentedListsOfKnownVersionsStandForReads(t *testing.T) {
	trusts := func(namespace, version, typeName string) bool {
		source := addrs.Source{Host: "registry.opentofu.org", Namespace: namespace, Type: "aws"}
		return (&pool.Package{Source: source, Version: version}).ListStandsForReads(typeName)
	}
	page, err := os.ReadFile("../../../../docs/refresh.md")
	require.NoError(t, err)
	for _, typeName := range pool.AWSLists {
		assert.True(t, trusts("hashicorp", "6.50.1", typeName))
		assert.Contains(t, string(page), "- `"+typeName+"`")
	}
	assert.False(t, trusts("hashicorp", "6.46.0", "aws_iam_role"))
	assert.False(t, trusts("hashicorp", "6.45.0", "aws_subnet"))
	assert.False(t, trusts("hashicorp", "7.0.0", "aws_subnet"))
	assert.False(t, trusts("fork", "6.46.0", "aws_subnet"))
}
