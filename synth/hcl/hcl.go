// Package hcl exports a graph as the Terraform configuration that means the
// same: OpenTofu's plan for it on Corbel's state is empty.
//
// It is what a program's synth command does, for use from Go. It starts no
// provider and reads no state, lock file or mirror. To compare an export with
// files under version control, see package synthtest.
package hcl

import (
	"errors"
	"maps"
	"slices"

	"github.com/corbel-iac/corbel/internal/export"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/synth"
)

// Export is a configuration that [Render] made, held in memory.
type Export struct{ result *export.Result }

// Option adjusts what [Render] writes. The zero Option does nothing.
type Option struct{ providers []export.Resolved }

// WithProvider pins a provider's host, its version, or both. A source with a
// host, such as "registry.terraform.io/hashicorp/aws", is written in place of the
// bindings' "hashicorp/aws", which OpenTofu and Terraform each look up in their
// own registry. A version such as "6.46.0" is written in place of the program's
// constraints, and "" keeps them. A provider that the program does not use is ignored.
func WithProvider(source, version string) Option {
	return Option{[]export.Resolved{{Source: source, Version: version}}}
}

// Render turns a graph from [synth.Synth] into files. The same graph always gives
// the same bytes, though a later release of Corbel may lay them out differently.
func Render(graph *synth.Graph, options ...Option) (*Export, error) {
	if graph == nil {
		return nil, errors.New("there is no graph to export: mend what synth reported")
	}
	var resolved []export.Resolved
	for _, option := range options {
		resolved = append(resolved, option.providers...)
	}
	result, err := export.Render((*program.Sealed)(graph).Config(), resolved)
	if err != nil {
		return nil, err
	}
	return &Export{result}, nil
}

// Files returns each file's text by its slash-separated path, such as "main.tf"
// or "modules/network/outputs.tf". None of them holds a secret.
func (e *Export) Files() map[string]string { return maps.Clone(e.result.Files) }

// Notes names the places where OpenTofu may need one run more than Corbel does, or
// otherwise behaves differently. Each has its file and line, and says what to do.
func (e *Export) Notes() []string {
	notes := make([]string, len(e.result.Notes))
	for i, note := range e.result.Notes {
		notes[i] = note.Error()
	}
	return notes
}

// SecretNames lists, sorted, the variables whose values the files leave out: one
// for each secret literal and each secret default. None is the program's own.
func (e *Export) SecretNames() []string { return slices.Sorted(maps.Keys(e.result.Secrets)) }

// WriteDir writes the files into dir, which it creates if needed, and removes
// those of an earlier export that are no longer part of it. If a file that
// Corbel did not write is in the way, it fails and changes nothing.
func (e *Export) WriteDir(dir string) error { return e.result.WriteDir(dir) }

// WriteSecrets writes the values of [Export.SecretNames] to a file for OpenTofu's
// -var-file that only its owner can read. It is JSON if path ends in ".json". It
// replaces only an empty file, or one that it wrote before.
func (e *Export) WriteSecrets(path string) error { return e.result.WriteSecrets(path) }
