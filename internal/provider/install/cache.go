package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-version"

	"github.com/corbel-iac/corbel/internal/addrs"
)

const stagePrefix = "staging-"

// cache holds unpacked packages under their hashes. Each arrives by one rename
// and is never written to again, so processes share it without locks.
type cache struct {
	// unavailable is set if there is no root. Unpacked mirrors work without one.
	root        string
	unavailable error
	memory      *memory

	mu     sync.Mutex
	stages []string
}

func newCache(root string, err error) *cache {
	c := &cache{root: root, unavailable: err, memory: &memory{}}
	if err == nil {
		c.memory.dir = filepath.Join(root, "hashes")
	}
	return c
}

func shortName(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

func (c *cache) dirOf(source addrs.Source, v *version.Version, h1 string) string {
	return filepath.Join(c.root, "providers", source.Namespace, source.Type, v.String(), platform, shortName(h1))
}

// candidates lists the cached packages that claim one of the hashes, unverified.
func (c *cache) candidates(source addrs.Source, v *version.Version, hashes []string) []pkg {
	if c.unavailable != nil {
		return nil
	}
	var found []pkg
	for _, hash := range hashes {
		h1 := c.memory.unpackedHash(hash)
		if i := slices.IndexFunc(found, func(p pkg) bool { return p.h1 == h1 }); i >= 0 {
			found[i].aliases = append(found[i].aliases, hash)
		} else if dir := c.dirOf(source, v, h1); isDir(dir) {
			found = append(found, pkg{dir: dir, h1: h1, aliases: []string{hash}})
		}
	}
	return found
}

// stage makes a private directory on the cache's file system.
func (c *cache) stage() (string, error) {
	if c.unavailable != nil {
		return "", c.unavailable
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sweep()
	dir, err := "", os.MkdirAll(c.root, 0o755)
	if err == nil {
		dir, err = os.MkdirTemp(c.root, stagePrefix)
	}
	if err != nil {
		return "", fmt.Errorf("the provider cache is not writable: %w; set CORBEL_CACHE_DIR to a directory that is", err)
	}
	c.stages = append(c.stages, dir)
	return dir, nil
}

// sweep removes what killed processes left behind long ago.
func (c *cache) sweep() {
	entries, _ := os.ReadDir(c.root)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), stagePrefix) && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(c.root, entry.Name()))
		}
	}
}

func (c *cache) discardStaged() {
	for _, dir := range c.stages {
		_ = os.RemoveAll(dir)
	}
}

// adopt moves a staged package to its place, unless another process was first.
func (c *cache) adopt(source addrs.Source, v *version.Version, p *pkg) error {
	staged, place := p.dir, c.dirOf(source, v, p.h1)
	p.dir, p.staged = place, false
	c.memory.noteAliases(*p)
	if err := os.MkdirAll(filepath.Dir(place), 0o755); err != nil {
		return err
	}
	intact := func() bool {
		h1, err := c.memory.hashDir(place)
		return err == nil && h1 == p.h1
	}
	if isDir(place) && !intact() {
		_ = os.Rename(place, staged+"-damaged")
	}
	if err := os.Rename(staged, place); err != nil {
		if intact() {
			return nil
		}
		return err
	}
	c.memory.noteDir(place, p.h1)
	return nil
}
