// Package lockfile reads and writes .terraform.lock.hcl.
package lockfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider/install/constraint"
)

// File holds an entry for each provider. Its sources have hosts.
type File map[addrs.Source]Entry

// Entry pins one provider.
type Entry struct {
	Version *version.Version
	// Constraints only tell readers why the version was chosen.
	Constraints string
	// Hashes is empty, or a package must match one of them.
	Hashes []string
	Pos    diag.Pos
}

// Read returns an empty File if there is none at path.
func Read(path string) (File, error) {
	raw, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return File{}, nil
	}
	if err == nil {
		raw, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the lock file: %w", err)
	}
	// To HCL a lone CR ends no line, so the opening comment would swallow every entry.
	file, problems := parse([]byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(raw))), path)
	if problems.HasErrors() {
		// Later problems are mostly echoes of the first.
		problem, pos := problems[0], diag.Pos{File: path}
		if problem.Subject != nil {
			pos.Line = problem.Subject.Start.Line
		}
		return nil, diag.Errorf(pos, "the lock file is not valid: %s", cmp.Or(problem.Detail, problem.Summary)).
			Mend("Mend that line or restore the file from version control. Deleting it makes the next run select versions anew.")
	}
	return file, nil
}

type block struct {
	Source      string    `hcl:"source,label"`
	Version     string    `hcl:"version"`
	Constraints string    `hcl:"constraints,optional"`
	Hashes      []string  `hcl:"hashes,optional"`
	Range       hcl.Range `hcl:",def_range"`
}

func parse(text []byte, path string) (File, hcl.Diagnostics) {
	syntax, problems := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	if problems.HasErrors() {
		return nil, problems
	}
	var content struct {
		Providers []block `hcl:"provider,block"`
	}
	if problems := gohcl.DecodeBody(syntax.Body, nil, &content); problems.HasErrors() {
		return nil, problems
	}
	file := File{}
	for _, b := range content.Providers {
		if err := file.add(b); err != nil {
			return nil, hcl.Diagnostics{{Severity: hcl.DiagError, Summary: err.Error(), Subject: &b.Range}}
		}
	}
	return file, nil
}

func (f File) add(b block) error {
	source, err := addrs.ParseSource(b.Source)
	if err != nil {
		return err
	}
	if source.Host == "" {
		return fmt.Errorf("%s lacks its registry's host", source)
	}
	if first, ok := f[source]; ok {
		return fmt.Errorf("%s is already locked on line %d", source, first.Pos.Line)
	}
	locked, err := constraint.ParseVersion(b.Version)
	if err != nil {
		return err
	}
	for _, hash := range b.Hashes {
		if !strings.Contains(hash, ":") {
			return fmt.Errorf("the hash %q does not start with a scheme (h1: or zh:)", hash)
		}
	}
	f[source] = Entry{locked, b.Constraints, b.Hashes, diag.Pos{File: b.Range.Filename, Line: b.Range.Start.Line}}
	return nil
}

const header = `# Corbel, OpenTofu and Terraform all keep this file up to date.
# Commit it, and move versions with "init --upgrade".
`

// Bytes is the file's canonical text, so files that mean the same have equal Bytes.
func (f File) Bytes() []byte {
	text := []byte(header)
	for _, source := range slices.SortedFunc(maps.Keys(f), compareSources) {
		entry := f[source]
		text = fmt.Appendf(text, "\nprovider %s {\nversion = %s\n", quote(source.String()), quote(entry.Version.String()))
		if entry.Constraints != "" {
			text = fmt.Appendf(text, "constraints = %s\n", quote(entry.Constraints))
		}
		if len(entry.Hashes) > 0 {
			text = append(text, "hashes = [\n"...)
			for _, hash := range slices.Compact(slices.Sorted(slices.Values(entry.Hashes))) {
				text = fmt.Appendf(text, "%s,\n", quote(hash))
			}
			text = append(text, "]\n"...)
		}
		text = append(text, "}\n"...)
	}
	return hclwrite.Format(text)
}

func compareSources(a, b addrs.Source) int {
	return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Type, b.Type))
}

func quote(text string) []byte { return hclwrite.TokensForValue(cty.StringVal(text)).Bytes() }
