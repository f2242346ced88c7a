package lab

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// repository is found from the directory that the test started in, which it may leave.
var repository = func() func() (string, error) {
	dir, _ := os.Getwd()
	return sync.OnceValues(func() (string, error) {
		cmd := exec.Command("go", "list", "-m", "-f", "{{.Dir}}")
		cmd.Dir = dir
		out, err := cmd.Output()
		return strings.TrimSpace(string(out)), err
	})
}()

// Repository returns the root of the checkout.
func Repository(t T) string {
	t.Helper()
	dir, err := repository()
	check(t, err)
	return dir
}

var builds sync.Map // package -> func() (string, error)

// Build returns the executable of a main package, such as "./cmd/corbel", relative
// to the root of the checkout. Test processes share it, and link it again only
// when its sources have changed.
func Build(t T, pkg string) string {
	t.Helper()
	checkout, labDir := Repository(t), root(t)
	once, _ := builds.LoadOrStore(pkg, sync.OnceValues(func() (string, error) { return build(checkout, labDir, pkg) }))
	path, err := once.(func() (string, error))()
	check(t, err)
	return path
}

func build(checkout, labDir, pkg string) (string, error) {
	key := sha256.Sum256([]byte(filepath.Join(checkout, pkg)))
	dir := filepath.Join(labDir, "commands", fmt.Sprintf("%x", key[:6]))
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", err
	}
	unlock, err := lockedfile.MutexAt(dir + ".lock").Lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	path := filepath.Join(dir, filepath.Base(pkg))
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", path, pkg)
	cmd.Dir = checkout
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build %s: %w\n%s", pkg, err, out)
	}
	return path, nil
}
