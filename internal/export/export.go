// Package export writes a checked graph as Terraform configuration.
package export

import (
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/config"
	"github.com/corbel-iac/corbel/internal/diag"
)

// Resolved is the full source and the version that a requirement came to.
type Resolved struct{ Source, Version string }

// Result is a rendered configuration.
type Result struct {
	// Files holds each file's text by its slash-separated path.
	Files map[string]string
	// Secrets holds the value of each variable that stands for a secret literal.
	Secrets map[string]cty.Value
	// Notes tell where OpenTofu behaves differently.
	Notes diag.List
}

var errUnwritten = errors.New("the HCL export is not written yet")

// Render writes c as HCL.
func Render(c *config.Config, resolved []Resolved) (*Result, error) { return nil, errUnwritten }

// WriteDir makes dir hold the files.
func (r *Result) WriteDir(dir string) error { return errUnwritten }

// WriteSecrets writes the secrets as a variable file.
func (r *Result) WriteSecrets(path string) error { return errUnwritten }
