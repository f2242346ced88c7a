//go:build acceptance

package bundle_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

const corbelModule = "github.com/corbel-iac/corbel"

// chatter prints in every process, the provider's included, before Register runs.
const chatter = `package provider

import "fmt"

var _, _ = fmt.Print("Welcome to the shop\nno newline")
`

// usersModule holds the pizza example, less its bindings, as a module of its own.
type usersModule struct {
	t   *testing.T
	dir string
}

func newUsersModule(t *testing.T) usersModule {
	m, checkout := usersModule{t, t.TempDir()}, lab.Repository(t)
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(checkout, name))
		require.NoError(t, err)
		return string(text)
	}
	for _, name := range []string{"main.go", "main_test.go", "provider/provider.go", "provider/order.go", "shop/shop.go", "shop/client.go"} {
		m.write(name, strings.ReplaceAll(read("examples/pizza/"+name), corbelModule+"/examples/pizza", "example.com/dinner"))
	}
	m.write("provider/chatter.go", chatter)
	m.write("go.mod", read("go.mod"))
	m.write("go.sum", read("go.sum"))
	m.run("go", "mod", "edit", "-module=example.com/dinner", "-require="+corbelModule+"@v0.0.0", "-replace="+corbelModule+"="+checkout)
	return m
}

func (m usersModule) write(name, text string) {
	path := filepath.Join(m.dir, name)
	require.NoError(m.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(m.t, os.WriteFile(path, []byte(text), 0o600))
}

func (m usersModule) run(program string, args ...string) string {
	m.t.Helper()
	cmd := exec.CommandContext(m.t.Context(), program, args...)
	cmd.Dir = m.dir
	output, err := cmd.CombinedOutput()
	require.NoError(m.t, err, "%s\n%s", cmd, output)
	return string(output)
}

func TestAcceptanceUsersProviderRunsHoweverTheProgramDoes(t *testing.T) {
	m := newUsersModule(t)
	m.run(lab.Build(t, "./cmd/corbel"), "gen", "./provider", "--out", "pizza")

	assert.Contains(t, m.run("go", "run", ".", "apply", "--auto-approve"), "2 added")
	assert.Contains(t, m.run("go", "test", "-v", "-run=TestDinner", "."), "--- PASS: TestDinner")

	m.run("go", "build", "-o", "dinner")
	m.run("./dinner", "plan", "--detailed-exitcode")
	m.run("./dinner", "plan", "--destroy", "--out", "saved")
	assert.Contains(t, m.run("./dinner", "apply", "saved"), "2 destroyed")

	orders, err := os.ReadDir(filepath.Join(m.dir, "pizza-orders"))
	require.NoError(t, err)
	assert.Empty(t, orders)
}
