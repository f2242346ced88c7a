package backend

import (
	"encoding/json"
	"fmt"
)

// kinds has the backends that are compiled into the program. Only init functions write it.
var kinds = map[string]func(json.RawMessage) (Backend, error){}

// Register lets Restore make backends of type B, which a program that is moving its state no longer names.
func Register[B Backend]() {
	var zero B
	kind, _ := zero.Block()
	kinds[kind] = func(settings json.RawMessage) (Backend, error) {
		var b B
		err := json.Unmarshal(settings, &b)
		return b, err
	}
}

// Stored is a backend as a file keeps it.
type Stored struct {
	// Package is the one that a program must import for it.
	Package  string          `json:"package"`
	Kind     string          `json:"kind"`
	Settings json.RawMessage `json:"settings"`
}

// Store describes a backend of a registered type, which must hold no credentials. Its package lies in runtime/backend.
func Store(packageName string, b Backend) Stored {
	kind, _ := b.Block()
	settings, _ := json.Marshal(b)
	return Stored{packageName, kind, settings}
}

// Equal reports whether both have the same settings.
func (s Stored) Equal(other Stored) bool {
	return s.Kind == other.Kind && string(s.Settings) == string(other.Settings)
}

// Restore makes the backend again.
func (s Stored) Restore() (Backend, error) {
	restore, ok := kinds[s.Kind]
	if !ok {
		return nil, fmt.Errorf("the program no longer has the %s backend\nUntil the state has moved, keep it with: import _ %q",
			s.Package, "github.com/corbel-iac/corbel/runtime/backend/"+s.Package)
	}
	return restore(s.Settings)
}
