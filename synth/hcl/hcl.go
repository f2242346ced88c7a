// Package hcl exports a graph as the Terraform configuration that means the
// same: OpenTofu's plan for it on Corbel's state is empty.
package hcl

import (
	"maps"
	"slices"

	"github.com/corbel-iac/corbel/internal/config"
	"github.com/corbel-iac/corbel/internal/export"
	"github.com/corbel-iac/corbel/synth"
)

// Export is a rendered configuration, held in memory.
type Export struct{ result *export.Result }

// Option adjusts what Render writes.
type Option struct{ provider export.Resolved }

// WithProvider tells how a provider was resolved. The source has its host, as
// in "registry.terraform.io/hashicorp/aws", and is written in place of the
// program's own spelling. A version that is not empty is pinned in place of the
// program's constraints. Providers that the program does not use are ignored.
func WithProvider(source, version string) Option {
	return Option{export.Resolved{Source: source, Version: version}}
}

// Render turns a graph into files. The same graph always gives the same bytes.
func Render(graph *synth.Graph, options ...Option) (*Export, error) {
	resolved := make([]export.Resolved, len(options))
	for i, option := range options {
		resolved[i] = option.provider
	}
	result, err := export.Render((*config.Sealed)(graph).Config(), resolved)
	if err != nil {
		return nil, err
	}
	return &Export{result}, nil
}

// Files returns each file's text by its slash-separated path, such as "main.tf"
// or "modules/network/outputs.tf". None of them holds a secret.
func (e *Export) Files() map[string]string { return maps.Clone(e.result.Files) }

// Notes names, a sentence each, the places where OpenTofu may need one run more
// than Corbel does, or otherwise behaves differently.
func (e *Export) Notes() []string {
	notes := make([]string, len(e.result.Notes))
	for i, note := range e.result.Notes {
		notes[i] = note.Error()
	}
	return notes
}

// SecretNames lists the sensitive variables that stand for the program's secret literals.
func (e *Export) SecretNames() []string { return slices.Sorted(maps.Keys(e.result.Secrets)) }

// WriteDir writes the files into dir, which it creates if needed, and removes
// those of an earlier export that are no longer part of it. If a file that
// Corbel did not write is in the way, it fails and changes nothing.
func (e *Export) WriteDir(dir string) error { return e.result.WriteDir(dir) }

// WriteSecrets writes the values of SecretNames to a file for OpenTofu's
// -var-file that only its owner can read. It is JSON if path ends in ".json".
func (e *Export) WriteSecrets(path string) error { return e.result.WriteSecrets(path) }
