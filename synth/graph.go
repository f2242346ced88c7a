package synth

import "github.com/corbel-iac/corbel/internal/config"

// Graph is a checked program: its declarations, and what each depends on. It never changes.
type Graph config.Sealed
