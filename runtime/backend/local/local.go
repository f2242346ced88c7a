// Package local keeps state in files, laid out and locked as Terraform's local backend does it.
// A program that names no backend uses this one with the zero Config.
package local

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/localfile"
)

// Config says where the files are. Relative paths start in the working directory.
type Config struct {
	// Path is the state of the default workspace. Empty means terraform.tfstate.
	Path string
	// WorkspaceDir has a directory for each other workspace. Empty means terraform.tfstate.d.
	WorkspaceDir string
}

// New returns the backend, for [infra.StoreState] or [infra.RemoteState].
func New(c Config) infra.Backend { return localfile.Backend(c) }
