package install

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/corbel-iac/corbel/internal/atomicfile"
)

// settleTime covers the coarsest file system clock. A file written more recently
// could be written again without a trace, so its hash is not remembered.
const settleTime = 2 * time.Second

// memory remembers hashes for as long as the files are unchanged. Losing it only costs time.
type memory struct {
	// dir is empty if nothing can be remembered.
	dir string
	// unsaved maps a subject to its record.
	unsaved sync.Map
}

// recall returns the hash noted for a subject, if that was with the same stamp.
func (m *memory) recall(subject, stamp string) string {
	if m.dir == "" {
		return ""
	}
	record, _ := os.ReadFile(filepath.Join(m.dir, shortName(subject)))
	if hash, ok := strings.CutSuffix(string(record), " "+stamp+"\n"); ok {
		return hash
	}
	return ""
}

func (m *memory) note(subject, stamp, hash string) { m.unsaved.Store(subject, hash+" "+stamp+"\n") }

func (m *memory) save() {
	for subject, record := range m.unsaved.Range {
		if m.dir != "" && os.MkdirAll(m.dir, 0o755) == nil {
			_ = atomicfile.Write(filepath.Join(m.dir, shortName(subject.(string))), []byte(record.(string)), 0o644)
		}
	}
}

// unpackedHash turns an archive's hash into that of its contents, and returns any other as it is.
func (m *memory) unpackedHash(hash string) string { return cmp.Or(m.recall(hash, "unpacked"), hash) }

func (m *memory) noteAliases(p pkg) {
	for _, alias := range p.aliases {
		m.note(alias, "unpacked", p.h1)
	}
}

// noteDir records a hash that was computed before the directory got its name.
func (m *memory) noteDir(dir, h1 string) {
	if dir, names, err := filesOf(dir); err == nil {
		_, _ = m.remembered(dir, names, func() (string, error) { return h1, nil })
	}
}

func filesOf(dir string) (resolved string, names []string, err error) {
	if resolved, err = filepath.EvalSymlinks(dir); err == nil {
		names, err = dirhash.DirFiles(resolved, "")
	}
	return resolved, names, err
}

func (m *memory) hashDir(dir string) (string, error) {
	dir, names, err := filesOf(dir)
	if err != nil {
		return "", err
	}
	return m.hashFiles(dir, names)
}

func (m *memory) hashFiles(dir string, names []string) (string, error) {
	return m.remembered(dir, names, func() (string, error) {
		return dirhash.Hash1(names, func(name string) (io.ReadCloser, error) { return os.Open(filepath.Join(dir, name)) })
	})
}

func (m *memory) hashArchive(path string) (string, error) {
	return m.remembered(path, []string{""}, func() (string, error) { return hashArchive(path) })
}

// remembered takes the stamp before it computes, so a write in between spoils the record.
func (m *memory) remembered(path string, names []string, compute func() (string, error)) (string, error) {
	var stamps strings.Builder
	settled := true
	for _, name := range names {
		file := filepath.Join(path, name)
		info, err := os.Stat(file)
		if err != nil {
			return "", err
		}
		fmt.Fprintln(&stamps, name, info.Size(), info.ModTime().UnixNano(), fileIdentity(file))
		settled = settled && time.Since(info.ModTime()).Abs() > settleTime
	}
	stamp := shortName(stamps.String())
	if hash := m.recall(path, stamp); hash != "" {
		return hash, nil
	}
	hash, err := compute()
	if err == nil && settled {
		m.note(path, stamp, hash)
	}
	return hash, err
}
