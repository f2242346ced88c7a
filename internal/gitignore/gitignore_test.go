package gitignore_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/gitignore"
)

func TestGitLeavesOutWhatHoldsSecrets(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, gitignore.Start(dir))
	named := []string{"state/prod.json", "my plan[1]", "sub/dir/review.out"}
	for _, name := range append(named,
		"before.tfstate", "moving.tfstate", "errored.tfstate", "errored-123.tfstate", "terraform.tfstate.d/a/terraform.tfstate",
		".terraform.tfstate.new", "state/prod.json.journal", "state/prod.json.backup", "state/prod.json.20260101T000000Z.backup",
		"tfplan", "prod.tfplan", "secrets.auto.tfvars", "main.go", ".terraform.lock.hcl", "state/README.md", "my plan1",
	) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	rules := func() string {
		content, err := os.ReadFile(filepath.Join(dir, ".gitignore"))
		require.NoError(t, err)
		return string(content)
	}
	for _, name := range named {
		gitignore.Cover(filepath.Join(dir, name))
	}
	before := rules()
	gitignore.Cover(filepath.Join(dir, named[1]), filepath.Join(dir, "a.tfstate"))
	assert.Equal(t, before, rules(), "what is covered needs no rule")

	require.NoError(t, exec.Command("git", "init", "--quiet", dir).Run())
	listed, err := exec.Command("git", "-C", dir, "ls-files", "--others", "--exclude-per-directory=.gitignore").Output()
	require.NoError(t, err)
	assert.Equal(t, ".gitignore\n.terraform.lock.hcl\nmain.go\nmy plan1\nstate/README.md\n", string(listed))
}

func TestTheUsersOwnFileIsLeftAlone(t *testing.T) {
	file := filepath.Join(t.TempDir(), ".gitignore")
	require.NoError(t, os.WriteFile(file, []byte("*.log"), 0o600))
	gitignore.Cover(filepath.Join(filepath.Dir(file), "state.json"))
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, "*.log", string(content))
}
