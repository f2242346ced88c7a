// Package statetest holds the contract that every backend must keep, and what tests of state share.
package statetest

import (
	"bytes"
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// Addr is the address of the terraform_data that has the name.
func Addr(name string) addrs.Object {
	return addrs.Resource{Type: "terraform_data", Name: name}.Instance(addrs.NoKey).Current()
}

// Object is a terraform_data that has the ID.
func Object(id string) *state.Object {
	return &state.Object{
		Provider:   addrs.ProviderConfig{Source: addrs.BuiltIn},
		Attributes: fmt.Appendf(nil, `{"id":%q,"input":null,"output":null,"triggers_replace":null}`, id),
	}
}

// Creation is the operation that creates Addr(name).
func Creation(name string) state.Operation {
	return state.Operation{Action: state.Create, Addr: Addr(name)}
}

// Create records the creation of an object for each name.
func Create(t testing.TB, session *store.Session, names ...string) {
	t.Helper()
	for _, name := range names {
		intent, err := session.Begin(Creation(name))
		require.NoError(t, err)
		require.NoError(t, session.Commit(intent, state.Put(Addr(name), Object(name))))
	}
}

// Names lists the names of a state's objects, in order.
func Names(s *state.State) []string {
	var names []string
	for _, addr := range s.Addresses() {
		names = append(names, addr.Instance.Resource.Name)
	}
	return names
}

// Encode returns the file of a state.
func Encode(t testing.TB, s *state.State) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, statefile.Write(&file, s))
	return file.Bytes()
}

// Intercepted is a backend whose writers pass through Wrap.
type Intercepted struct {
	backend.Backend
	Wrap func(backend.Writer) backend.Writer
}

// Lock wraps the writer.
func (i Intercepted) Lock(ctx context.Context, place backend.Place, info backend.LockInfo) (backend.Writer, error) {
	w, err := i.Backend.Lock(ctx, place, info)
	if err != nil {
		return nil, err
	}
	return i.Wrap(w), nil
}
