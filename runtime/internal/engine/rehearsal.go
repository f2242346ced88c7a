package engine

import (
	"path/filepath"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/engine/fake"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/localfile"
)

// Rehearsal is a backend in a temporary directory, and the only way to a faked
// cloud. So objects that do not exist can never get into another state.
type Rehearsal struct {
	// Dir is absolute.
	Dir   string
	Cloud *fake.Cloud
	// Vars are those of Options.
	Vars map[string]cty.Value
}

func (r *Rehearsal) files() localfile.Backend {
	return localfile.Backend{Path: filepath.Join(r.Dir, "terraform.tfstate"), WorkspaceDir: filepath.Join(r.Dir, "workspaces")}
}

// Block implements program.Backend.
func (r *Rehearsal) Block() (string, []program.BackendArgument) { return r.files().Block() }

// session takes from the program all that would reach outside: keys, imports and provisioners.
func (r *Rehearsal) session(c *program.Config, o Options) *Session {
	c.Imports = nil
	for _, resource := range c.Resources {
		resource.Provisioners = nil
	}
	for i := range c.Removals {
		c.Removals[i].Provisioners = nil
	}
	o.Backend, o.DataDir, o.CheckStore, o.Vars = r.files(), filepath.Join(r.Dir, "data"), nil, r.Vars
	return &Session{config: c, options: o, keys: &keyring.Set{}, cloud: r.Cloud}
}
