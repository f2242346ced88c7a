package plan

import "errors"

// Save writes p to a file that only its owner can read.
func Save(path string, p *Plan) error { return errors.ErrUnsupported }

// Load reads a saved plan. The error wraps ErrNotAPlan if the file is something else, such as a state.
func Load(path string) (*Plan, error) { return nil, errors.ErrUnsupported }

// ErrNotAPlan is a file that does not start as a saved plan does.
var ErrNotAPlan = errors.New("not a plan saved by Corbel")
