package plugin

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/corbel-iac/corbel/internal/atomicfile"
	"github.com/corbel-iac/corbel/internal/provider/plugin/wire"
)

const (
	// cacheFormat changes whenever a file's meaning does.
	cacheFormat = "schema-v2"
	// keptPerPackage bounds the entries that different environments leave behind.
	keptPerPackage = 8
)

// schemaCache is the path of one entry, or empty for no cache. An entry is a
// checksum and a wire.Schemas. Any failure counts as a miss.
type schemaCache string

func cacheFor(executable Executable, options Options) schemaCache {
	if executable.Hash == "" || options.CacheDir == "" {
		return ""
	}
	dir := cacheFormat + "-" + digest(executable.Hash)
	return schemaCache(filepath.Join(options.CacheDir, dir, digest(strings.Join(variablesSet(options.Env), "\n"))))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:16])
}

// variablesSet names the variables that are not empty. They are part of the key
// because SDKv2 reports a required attribute as optional while its variable is set.
func variablesSet(env []string) []string {
	set := map[string]bool{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		set[name] = value != ""
	}
	var names []string
	for name, isSet := range set {
		if isSet && !slices.Contains([]string{"_", "OLDPWD", "PWD", "SHLVL"}, name) && !strings.HasPrefix(name, "TF_VAR_") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (c schemaCache) read() *wire.Schemas {
	content, err := os.ReadFile(string(c))
	if err != nil || len(content) <= crc32.Size {
		return nil
	}
	body := content[crc32.Size:]
	var schemas wire.Schemas
	if binary.BigEndian.Uint32(content) != crc32.ChecksumIEEE(body) || proto.Unmarshal(body, &schemas) != nil {
		return nil
	}
	return &schemas
}

// write renames the entry into place, so that other processes see all of it or nothing.
func (c schemaCache) write(schemas *wire.Schemas) {
	dir := filepath.Dir(string(c))
	if c == "" || os.MkdirAll(dir, 0o755) != nil {
		return
	}
	content, err := proto.MarshalOptions{}.MarshalAppend(make([]byte, crc32.Size), schemas)
	if err != nil {
		return
	}
	binary.BigEndian.PutUint32(content, crc32.ChecksumIEEE(content[crc32.Size:]))
	_ = atomicfile.Write(string(c), content, 0o600) // Without an entry, the next start is only slower.
	removeOldest(dir)
}

func removeOldest(dir string) {
	entries, _ := os.ReadDir(dir)
	written := func(entry os.DirEntry) time.Time {
		if info, err := entry.Info(); err == nil {
			return info.ModTime()
		}
		return time.Time{}
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return written(b).Compare(written(a)) })
	for _, entry := range entries[min(len(entries), keptPerPackage):] {
		_ = os.Remove(filepath.Join(dir, entry.Name()))
	}
}
