// Package backend says what a place must be able to do to keep state. It deals in bytes.
package backend

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program"
)

// DefaultWorkspace is the workspace that always exists.
const DefaultWorkspace = "default"

// Place picks one state of a backend.
type Place struct {
	// Dir is where relative paths start.
	Dir       string
	Workspace string
}

// Backend is an immutable description of where states are kept.
type Backend interface {
	program.Backend
	// Check finds mistakes in the settings, without touching the backend.
	Check() error
	// Locate names a workspace's parts.
	Locate(place Place) Location
	// Workspaces lists those that exist, in any order, with or without the default one.
	Workspaces(ctx context.Context, place Place) ([]string, error)
	// Open gives access without the lock, and writes nothing.
	Open(ctx context.Context, place Place) (Reader, error)
	// Lock tries once, and returns a *LockedError if the lock is held. It fills in info.Path.
	// ctx limits this call, and not the life of the lock.
	Lock(ctx context.Context, place Place, info LockInfo) (Writer, error)
	// ForceUnlock takes the lock away from the holder that has the ID.
	ForceUnlock(ctx context.Context, place Place, id string) error
}

// Location names a workspace's parts, for people. It holds no credentials.
type Location struct{ State, Backup, Journal string }

// Reader reads one workspace. What does not exist reads as nil.
type Reader interface {
	ReadState(ctx context.Context) ([]byte, error)
	ReadJournal(ctx context.Context) ([]byte, error)
	Close() error
}

// Writer holds the lock until Close. Its methods are called one at a time,
// and only after ReadState. What they write is durable when they return. Once
// the lock is lost, they fail and change nothing.
type Writer interface {
	Reader
	// Append adds to the journal that this Writer started, or starts one. There must be no other.
	Append(ctx context.Context, record []byte) error
	// WriteState replaces the state atomically, and keeps the one before as the backup.
	WriteState(ctx context.Context, write func(io.Writer) error) error
	RemoveJournal(ctx context.Context) error
	// Delete removes the workspace, which has no journal, and its backup.
	Delete(ctx context.Context) error
}

// The errors of a Writer that may no longer write.
var (
	ErrLockLost = errors.New("the lock was lost")
	ErrChanged  = errors.New("something that ignored the lock changed the state")
)

// ErrMoved tells a Reader without the lock that a holder got in its way, so that it reads again.
var ErrMoved = errors.New("another run changed the state while it was being read")

// ErrEmptied means that a state has lost all of its content.
var ErrEmptied = errors.New("the state is truncated: it is empty, although it has a backup\n" +
	"Nothing was changed. Put the backup in its place, or delete the empty state to start afresh")

// ReadAll reads r, which has about size bytes, unless size is over limit: then it returns tooLarge.
func ReadAll(r io.Reader, size, limit int64, tooLarge error) ([]byte, error) {
	if size > limit {
		return nil, tooLarge
	}
	buffer := bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
	_, err := buffer.ReadFrom(io.LimitReader(r, limit+1))
	return buffer.Bytes(), err
}

// Arguments gathers the arguments of a backend block.
type Arguments []program.BackendArgument

// Add appends an argument.
func (a *Arguments) Add(name string, value cty.Value) {
	*a = append(*a, program.BackendArgument{Name: name, Value: value})
}

// Text appends a string, unless it is empty.
func (a *Arguments) Text(name, value string) {
	if value != "" {
		a.Add(name, cty.StringVal(value))
	}
}

// Flag appends true, or nothing.
func (a *Arguments) Flag(name string, set bool) {
	if set {
		a.Add(name, cty.True)
	}
}
