// Package lab gives acceptance tests their tools: OpenTofu, unmodified
// providers, and real servers on loopback. scripts/install-tools installs them
// under $CORBEL_LAB, by default corbel-lab in the user's cache directory.
//
// A server lives until the cleanup of the T that started it. To share one, start
// it in a parent test or in the setup function of Main.
package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// Secret is every server's password or token.
const Secret = "lab-secret"

// T is the part of testing.TB that the lab needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Main is for TestMain: it calls setup, runs the tests, stops what setup started,
// and returns the exit code.
func Main(m interface{ Run() int }, setup func(T)) int {
	s := &suite{}
	defer s.close()
	setup(s)
	return m.Run()
}

type suite struct {
	mu       sync.Mutex
	cleanups []func()
}

func (*suite) Helper() {}

func (s *suite) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	s.close()
	os.Exit(1)
}

func (s *suite) Cleanup(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, f)
}

func (s *suite) close() {
	s.mu.Lock()
	cleanups := s.cleanups
	s.cleanups = nil
	s.mu.Unlock()
	for _, f := range slices.Backward(cleanups) {
		f()
	}
}

// Mirror returns the filesystem mirror of unmodified providers. It holds
// hashicorp/{aws,kubernetes,vault,random,null,local,tls,time} and
// cloudflare/cloudflare, all under the host registry.terraform.io.
func Mirror(t T) string {
	t.Helper()
	return tool(t, "tools/plugins")
}

// CacheDir returns a value for CORBEL_CACHE_DIR that all tests share, so that
// a large provider is hashed once and its schema is read once.
func CacheDir(t T) string {
	t.Helper()
	return filepath.Join(root(t), "cache")
}

// Environ returns an environment for a Corbel program: the mirror as the only
// source of providers, the shared cache, an empty home, no credentials, no proxy
// and no metadata look-ups. Later entries win, so append to it.
func Environ(t T) []string {
	t.Helper()
	return append(bareEnviron(tempDir(t)), "CORBEL_PLUGIN_DIR="+Mirror(t), "CORBEL_CACHE_DIR="+CacheDir(t),
		"CORBEL_PROVIDER_START_TIMEOUT="+startTimeout.String())
}

func bareEnviron(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "LANG=C.UTF-8",
		"CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true",
	}
}

func root(t T) string {
	t.Helper()
	dir := os.Getenv("CORBEL_LAB")
	if dir == "" {
		cache, err := os.UserCacheDir()
		check(t, err)
		dir = filepath.Join(cache, "corbel-lab")
	}
	dir, err := filepath.Abs(dir)
	check(t, err)
	return dir
}

// tool finds a file of the lab, or one of the system if pattern is absolute.
func tool(t T, pattern string) string {
	t.Helper()
	path := pattern
	if !filepath.IsAbs(pattern) {
		path = filepath.Join(root(t), pattern)
	} else if matches, _ := filepath.Glob(pattern); len(matches) > 0 {
		path = matches[len(matches)-1]
	}
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("lab: %s is missing: run scripts/acceptance, or scripts/install-tools to install without testing", path)
	}
	return path
}

func tempDir(t T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "corbel-lab-")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func writeFile(t T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("lab: %v", err)
	}
}
