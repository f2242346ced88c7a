package modules

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/atomicfile"
)

// The files of a working directory that list its modules.
const (
	// RecordsFile is OpenTofu's, and says what lies in Dir.
	RecordsFile = Dir + "/modules.json"
	// LockFile says what must lie there, and belongs in version control.
	LockFile = ".corbel.modules.lock"
)

// Record describes the package of one call.
type Record struct {
	Key    string
	Source string
	// Version is empty unless the package is from a registry.
	Version string `json:",omitempty"`
	// Dir is that of the called module. LockFile leaves it out.
	Dir string `json:",omitempty"`
	// Checksum is missing from what other tools record.
	Checksum string `json:",omitempty"`
}

// Records is the content of RecordsFile or LockFile, by key.
type Records map[string]Record

type recordsFile struct{ Modules []Record }

// ReadRecords takes a missing file for an empty one.
func ReadRecords(dir, name string) (Records, error) {
	content, err := os.ReadFile(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return Records{}, nil
	}
	var records Records
	if err == nil {
		records, err = parseRecords(string(content))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", filepath.Join(dir, name), err)
	}
	return records, nil
}

func parseRecords(text string) (Records, error) {
	var file recordsFile
	err := json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &file)
	records := Records{}
	for _, record := range file.Modules {
		records[record.Key] = record
	}
	return records, err
}

// Encode returns the content of a file.
func (r Records) Encode() []byte {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	sorted := slices.SortedFunc(maps.Values(r), func(a, b Record) int { return cmp.Compare(a.Key, b.Key) })
	_ = encoder.Encode(recordsFile{sorted}) // Strings always encode.
	return content.Bytes()
}

// Write replaces a file whose directory exists.
func (r Records) Write(dir, name string) error {
	return atomicfile.Write(filepath.Join(dir, name), r.Encode(), 0o666)
}

// Of reports whether the record is of the source's package.
func (r Record) Of(source Source) bool {
	own, err := ParseSource(r.Source)
	return err == nil && own.Package() == source.Package()
}

// Serves is Of, at a version that is allowed.
func (r Record) Serves(source Source, versions Versions) bool {
	return r.Of(source) && (source.Kind != Registry || versions.Admit(r.Version))
}
