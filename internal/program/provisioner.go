package program

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// Provisioner is a local-exec block: a command that runs after an object is created, or before it is deleted.
type Provisioner struct {
	// OnDestroy limits what Body may refer to: self and the instance's key.
	OnDestroy bool
	// Continue lets the step go on after the command has failed.
	Continue bool
	// Body follows LocalExec.
	Body expr.Body
	Pos  diag.Pos
}

// LocalExec is the schema of a provisioner's body.
var LocalExec = &schema.Block{Attributes: map[string]*schema.Attribute{
	"command":     {Type: cty.String, Required: true},
	"interpreter": {Type: cty.List(cty.String), Optional: true},
	"working_dir": {Type: cty.String, Optional: true},
	"environment": {Type: cty.Map(cty.String), Optional: true},
	"quiet":       {Type: cty.Bool, Optional: true},
}}

// Removal keeps the provisioners of a resource that is no longer declared, for when its objects are deleted.
type Removal struct {
	Resource     addrs.Declaration
	Provisioners []Provisioner
}

// Provisioners returns those of a resource, whether it is declared or removed.
func (c *Config) Provisioners(resource addrs.Declaration) []Provisioner {
	if r := c.ByAddr[resource]; r != nil {
		return r.Provisioners
	}
	for _, removal := range c.Removals {
		if removal.Resource == resource {
			return removal.Provisioners
		}
	}
	return nil
}

// ProviderMeta is what a module tells a provider along with each call about one of its resources.
type ProviderMeta struct {
	Source addrs.Source
	// Body refers to nothing.
	Body expr.Body
	Pos  diag.Pos
}
