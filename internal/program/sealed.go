package program

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
)

// Sealed is the underlying type of synth.Graph. Converting a *synth.Graph to a
// *Sealed opens it, which only this module can do.
type Sealed struct {
	config   *Config
	warnings diag.List
	declared map[addrs.Declaration]any
}

// Seal wraps a result of synth. declared holds the struct that each resource was written as.
func Seal(c *Config, warnings diag.List, declared map[addrs.Declaration]any) *Sealed {
	return &Sealed{c, warnings, declared}
}

// Config returns the graph.
func (s *Sealed) Config() *Config { return s.config }

// Warnings returns what synth found doubtful.
func (s *Sealed) Warnings() diag.List { return s.warnings }

// Declared returns the struct that a resource was written as.
func (s *Sealed) Declared(r addrs.Declaration) any { return s.declared[r] }
