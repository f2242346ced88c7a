// Package backend says what a place must be able to do to keep state. It deals in bytes.
package backend

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"strings"
	"time"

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
	// Stored describes the backend for a working directory to remember, without credentials.
	Stored() Stored
	// Locate names a workspace's parts.
	Locate(place Place) Location
	// Workspaces lists those that exist, in any order, with or without the default one.
	Workspaces(ctx context.Context, place Place) ([]string, error)
	// Open gives access without the lock, and writes nothing.
	Open(ctx context.Context, place Place) (Reader, error)
	// Lock tries once, and returns a *LockedError if the lock is held. It fills in info.Path.
	// ctx limits this call, and not the life of the lock.
	Lock(ctx context.Context, place Place, info LockInfo) (Writer, error)
	// Holder describes who has the lock, and is nil if nobody does. It needs read access alone, and gets in no run's way.
	Holder(ctx context.Context, place Place) (*LockInfo, error)
	// ForceUnlock takes the lock away from the holder that has the ID.
	ForceUnlock(ctx context.Context, place Place, id string) error
}

// Location names a workspace's parts, for people. It holds no credentials.
type Location struct{ State, Backup, Journal string }

// Reader reads one workspace. What does not exist reads as nil.
type Reader interface {
	ReadState(ctx context.Context) ([]byte, error)
	ReadJournal(ctx context.Context) ([]byte, error)
	// HasBackup reports whether the usual backup exists.
	HasBackup(ctx context.Context) (bool, error)
	Close() error
}

// Writer holds the lock until Close. Its methods are called one at a time,
// and only after ReadState. What they write is durable when they return. Once
// the lock is lost, they fail and change nothing.
type Writer interface {
	Reader
	// Append adds to the journal that this Writer started, or starts one. There must be no other.
	Append(ctx context.Context, record []byte) error
	// Backup copies the stored state and names the copy, unless the state is empty. With
	// no tag the copy replaces the usual backup, and with one it is a backup of its own.
	Backup(ctx context.Context, tag string) (name string, err error)
	// RewriteBackups gives each backup to rewrite, and atomically replaces those for which it returns content.
	RewriteBackups(ctx context.Context, rewrite Rewrite) error
	// WriteState replaces the state atomically.
	WriteState(ctx context.Context, write func(io.Writer) error) error
	RemoveJournal(ctx context.Context) error
	// Delete removes the workspace, which has no journal, and its backups.
	Delete(ctx context.Context) error
}

// Rewrite returns nil to leave a backup as it is. The name is for people.
type Rewrite func(name string, content []byte) ([]byte, error)

// Content is the writing of a file that is ready.
func Content(file []byte) func(io.Writer) error {
	return func(to io.Writer) error {
		_, err := to.Write(file)
		return err
	}
}

// The errors of a Writer that may no longer write.
var (
	ErrLockLost = errors.New("the lock was lost")
	ErrChanged  = errors.New("something that ignored the lock changed the state")
)

// ErrMoved tells a Reader without the lock that a holder got in its way, so that it reads again.
var ErrMoved = errors.New("another run changed the state while it was being read")

// BackupName names the backup of a file or an object.
func BackupName(state, tag string) string {
	if tag == "" {
		return state + ".backup"
	}
	return state + "." + tag + ".backup"
}

// IsBackup reports whether name is a backup of the state. Tags are times, so another state's backup does not pass.
func IsBackup(state, name string) bool {
	suffix, ok := strings.CutPrefix(name, state)
	return ok && backupSuffix.MatchString(suffix)
}

// NewTag returns the tag of a backup that is made now.
func NewTag() string { return time.Now().UTC().Format("20060102T150405.000000Z") }

var backupSuffix = regexp.MustCompile(`^(\.\d{8}T\d{6}\.\d{6}Z)?\.backup$`)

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
