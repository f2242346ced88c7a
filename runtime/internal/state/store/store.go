// Package store reads, locks and changes the state of a workspace in any backend.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/localfile"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

// DefaultWorkspace is the workspace that always exists.
const DefaultWorkspace = backend.DefaultWorkspace

// readAttempts is how often Read starts over when holders of the lock get in its way.
const readAttempts = 10

// Options says which state of a backend to use.
type Options struct {
	// Dir is the working directory: relative paths start there, and a rescue file goes there. Empty is the current one.
	Dir string
	// Workspace is empty for the default one. A workspace comes to exist when it is first written.
	Workspace string
	// DataDir, which starts in Dir, is where the directory remembers its backend. Empty is for
	// the state of another stack, about which nothing is remembered.
	DataDir string
	// Keys encrypt all that is written, and say what may be read.
	Keys keyring.Ring
	// Notice, if set, receives lines about backups and about results that were taken in.
	Notice func(line string)
}

// Store is one workspace of a backend. It holds no connection between calls, so there is nothing to close.
type Store struct {
	backend  backend.Backend
	place    backend.Place
	location backend.Location
	options  Options
}

// Open checks its arguments and touches nothing yet. A nil backend is the default local file.
func Open(configured program.Backend, options Options) (*Store, error) {
	if configured == nil {
		configured = localfile.Backend{}
	}
	b, ok := configured.(backend.Backend)
	if !ok {
		return nil, fmt.Errorf("%T cannot keep state; use one of the packages under runtime/backend", configured)
	}
	workspace := cmp.Or(options.Workspace, DefaultWorkspace)
	if err := checkWorkspaceName(workspace); err != nil {
		return nil, err
	}
	if err := b.Check(); err != nil {
		return nil, err
	}
	return (&Store{options: options}).in(b, workspace), nil
}

// in is another state, as seen from the same directory.
func (s *Store) in(b backend.Backend, workspace string) *Store {
	place := backend.Place{Dir: s.options.Dir, Workspace: workspace}
	return &Store{b, place, b.Locate(place), s.options}
}

func (s *Store) notice(format string, args ...any) {
	if s.options.Notice != nil {
		s.options.Notice(fmt.Sprintf(format, args...))
	}
}

// String names the place of the state, without credentials.
func (s *Store) String() string { return s.location.State }

// about says which state an error concerns.
func (s *Store) about(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s, err)
}

// Read returns the state without locking or writing, with any journal applied in memory.
// Where there is none yet, the result is empty and has no Lineage.
func (s *Store) Read(ctx context.Context) (*state.State, error) {
	current, err := s.read(ctx)
	if err == nil {
		err = s.checkMemory(ctx, current)
	}
	if err != nil {
		return nil, s.about(err)
	}
	return current, nil
}

func (s *Store) read(ctx context.Context) (*state.State, error) {
	found, err := s.reread(ctx)
	return found.state, err
}

// reread is load without the lock.
func (s *Store) reread(ctx context.Context) (loaded, error) {
	reader, err := s.backend.Open(ctx, s.place)
	if err != nil {
		return loaded{}, err
	}
	defer reader.Close()
	var mismatched string
	for attempt := 1; ; attempt++ {
		found, err := s.load(ctx, reader)
		if err == nil {
			found.state.MayBeRunning = found.unsaved
			return found, nil
		}
		// The first state and its backup may both have been written since the state was found missing.
		again := errors.Is(err, backend.ErrMoved) || errors.Is(err, ErrGone) && attempt == 1
		// Two runs may have finished since the journal was read. If it is still there, they have not.
		if replaced, ok := errors.AsType[*replacedError](err); ok {
			again, mismatched = replaced.journal.ID != mismatched, replaced.journal.ID
		}
		if !again || attempt == readAttempts {
			return loaded{}, err
		}
	}
}

// Pull writes what Read returns as a version 4 file, or nothing if there is no state yet.
func (s *Store) Pull(ctx context.Context, w io.Writer) error {
	current, err := s.Read(ctx)
	if err != nil || neverWritten(current) {
		return err
	}
	current.Journal = "" // It means something only beside that journal.
	return statefile.Write(w, current)
}

func neverWritten(s *state.State) bool { return s.Lineage == "" && holdsNothing(s) }

func holdsNothing(s *state.State) bool { return len(s.Objects)+len(s.Outputs) == 0 }
