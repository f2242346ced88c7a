package infra

import (
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
)

// Moved says that what the state has at the address from has been renamed, so
// that it is kept. to is a handle, the result of [ForEach] or [Count], one of
// its instances, a module, or an address. Addresses are relative to s.
func Moved(s *Scope, from string, to any) { s.open().Moved(from, to) }

// Import makes a resource, or one of its instances, adopt the existing object
// that has the ID. It does nothing once the state has the object, nor if the ID is unset or null.
func Import[ID Text](s *Scope, resource Resource, id ID) {
	s.open().Import(resource, govalue.Of(id), nil)
}

// ImportEach is [Import] for the instances of a [ForEach], by a map with the same keys.
// An instance for which the map has no ID is created as usual.
func ImportEach[R Resource](s *Scope, instances Map[R], ids Map[String]) {
	s.open().ImportEach(govalue.Of(instances), govalue.Of(ids))
}

// ImportIdentity is [Import] for a provider that knows objects by an identity,
// such as map[string]any{"bucket": "logs"}.
func ImportIdentity(s *Scope, resource Resource, identity map[string]any) {
	s.open().Import(resource, nil, govalue.Needed("ImportIdentity", AnyOf(identity)))
}

// Forget drops a resource or a module that is no longer declared from the
// state, and leaves its objects in place. The address is relative to s.
func Forget(s *Scope, address string) { s.open().Forget(address) }

// Backend is a place that keeps state. The packages below runtime/backend make them.
type Backend interface{ program.Backend }

// StoreState says where the state is kept, in the root scope. Without it, that
// is terraform.tfstate in the working directory.
func StoreState(s *Scope, backend Backend) { s.open().StoreState(backend) }
