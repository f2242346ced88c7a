package statetest

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// Subject is a backend that holds nothing yet, with ways to reach around it into its default workspace.
type Subject struct {
	Backend program.Backend
	// Dir is the working directory.
	Dir string
	// Overwrite replaces the state, as a tool that ignores the lock would.
	Overwrite func(content []byte)
	// Remove deletes the state, and nothing else.
	Remove func()
	// Backup returns the stored backup that has the tag.
	Backup func(tag string) []byte
	// Revoke takes the lock from a live holder. Nil means that ForceUnlock does.
	Revoke func()
}

// bench is a Subject within one test.
type bench struct {
	*testing.T
	Subject
	*store.Store
	keys keyring.Ring
}

var applying = store.LockRequest{Operation: "apply"}

func newBench(t *testing.T, subject Subject) bench {
	b := bench{T: t, Subject: subject}
	b.Store = b.open(subject.Backend, "")
	return b
}

func (b bench) open(configured program.Backend, workspace string) *store.Store {
	b.Helper()
	opened, err := store.Open(configured, store.Options{Dir: b.Dir, Workspace: workspace, Keys: b.keys})
	require.NoError(b, err)
	return opened
}

func (b bench) in(workspace string) bench {
	b.Store = b.open(b.Backend, workspace)
	return b
}

func (b bench) intercepted(wrap func(backend.Writer) backend.Writer) bench {
	b.Store = b.open(Intercepted{b.Backend.(backend.Backend), wrap}, "")
	return b
}

func (b bench) lock() *store.Session {
	b.Helper()
	session, err := b.Lock(b.Context(), applying)
	require.NoError(b, err)
	return session
}

func (b bench) lockError() error {
	b.Helper()
	_, err := b.Lock(b.Context(), applying)
	require.Error(b, err)
	return err
}

func (b bench) holder() store.LockInfo {
	b.Helper()
	err := b.lockError()
	locked, ok := errors.AsType[*store.LockedError](err)
	require.True(b, ok, err)
	return locked.Holder
}

func (b bench) read() *state.State {
	b.Helper()
	current, err := b.Read(b.Context())
	require.NoError(b, err)
	return current
}

func (b bench) push(content []byte, force bool) error {
	return b.Push(b.Context(), content, force, applying)
}

// apply is a whole run that creates objects.
func (b bench) apply(names ...string) {
	b.Helper()
	session := b.lock()
	Create(b, session, names...)
	require.NoError(b, session.Close())
}

// crash is a run that creates done, begins to create unfinished, and loses its lock without saving.
func (b bench) crash(done, unfinished string) {
	b.Helper()
	var held backend.Writer
	session := b.intercepted(func(w backend.Writer) backend.Writer { held = w; return w }).lock()
	Create(b, session, done)
	_, err := session.Begin(Creation(unfinished))
	require.NoError(b, err)
	require.NoError(b, held.Close())
}

// stored returns the default workspace's state and journal as the backend has them.
func (b bench) stored() (content, log []byte) {
	b.Helper()
	reader, err := b.Backend.(backend.Backend).Open(b.Context(), backend.Place{Dir: b.Dir, Workspace: store.DefaultWorkspace})
	require.NoError(b, err)
	defer reader.Close()
	content, err = reader.ReadState(b.Context())
	require.NoError(b, err)
	log, err = reader.ReadJournal(b.Context())
	require.NoError(b, err)
	return content, log
}

func (b bench) workspaces() []string {
	b.Helper()
	names, err := b.Workspaces(b.Context())
	require.NoError(b, err)
	return names
}
