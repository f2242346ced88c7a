package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

// sealing is a writer that encrypts each state.
type sealing struct {
	backend.Writer
	keys keyring.Ring
}

func (w sealing) WriteState(ctx context.Context, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	file, err := w.keys.SealState(ctx, content.Bytes())
	if err != nil {
		return err
	}
	if int64(len(file)) > statefile.MaxSize {
		return statefile.ErrTooLarge
	}
	return w.Writer.WriteState(ctx, backend.Content(file))
}

// Decode reads a state file that the user has named, whether it is plain or under one of the keys.
func Decode(ctx context.Context, file []byte, keys keyring.Ring) (*state.State, error) {
	return decode(ctx, file, keys.OrPlain())
}

func decode(ctx context.Context, file []byte, keys keyring.Ring) (*state.State, error) {
	opened, err := keys.OpenState(ctx, file)
	if err != nil {
		return nil, keyring.About("the state", err)
	}
	return statefile.Decode(opened.Content)
}

// keyAdvice explains a part of the stored state that does not open for its encryption. It returns nil for any other error.
// Only a refusal gives way to a forced push, which a key that was left out or cannot be reached is no reason for.
func (s *Store) keyAdvice(err error) error {
	refused, _ := errors.AsType[*keyring.Refusal](err)
	switch unavailable := errors.Is(err, keyring.ErrUnavailable); {
	case refused == nil && !unavailable:
		return nil
	case s.options.DataDir == "":
		return err
	case unavailable:
		return fmt.Errorf("%w\nNothing was changed", err)
	case refused == keyring.ErrNoKey:
		return fmt.Errorf("%w\nNothing was changed. Give the key to infra.Encrypt, or in TF_ENCRYPTION", err)
	case refused == keyring.ErrPlain:
		return &refusal{err, "Nothing was changed. If you are turning encryption on, add the fallback infra.Unencrypted, or in HCL " +
			"the unencrypted method, for one run.\nOtherwise something has replaced it, and it should not be trusted."}
	}
	return &refusal{err, "Nothing was changed. If the key is a new one, keep the old one as a fallback.\n" +
		"If the file is damaged, put a good state in its place with: state push --force FILE\n" +
		"If an earlier run replaced a state, that one is kept as " + s.location.Backup + "."}
}

// rekey puts the state and its backups under the main key. Each is replaced in one step, and the state
// last, so that the work is done again after a kill, and the state alone shows that a fallback can go.
func (s *Store) rekey(ctx context.Context, w backend.Writer, found loaded) error {
	keys := s.options.Keys
	// Another tool, which drops the journal's ID, may have encrypted the state and left our backups plain.
	due := keys.HasFallback() || keys.Encrypts() && found.state.Journal == ""
	// A state that will be refused may be another stack's, whose owners must not be locked out.
	if due = due && s.checkMemory(ctx, found.state) == nil; !due {
		return nil
	}
	if err := s.rekeyBackups(ctx, w); err != nil || found.stale == nil {
		return err
	}
	ctx, cancel := writeContext(found.size)
	defer cancel()
	if err := w.WriteState(ctx, backend.Content(found.stale)); err != nil {
		return fmt.Errorf("cannot change the state's encryption: %w", err)
	}
	s.notice("The state and its backups are now %s. This workspace no longer needs a fallback.", keys)
	return nil
}

func (s *Store) rekeyBackups(ctx context.Context, w backend.Writer) error {
	keys := s.options.Keys
	err := w.RewriteBackups(ctx, func(name string, file []byte) ([]byte, error) {
		if keys.Settled(file) {
			return nil, nil
		}
		opened, err := keys.OrPlain().OpenState(ctx, file)
		if err != nil {
			// A key that was given up long ago must not stop every run.
			s.notice("%s stays as it is: %v.", name, keyring.About("it", err))
		}
		if !opened.Stale {
			return nil, nil
		}
		return keys.SealState(ctx, opened.Content)
	})
	if err != nil {
		return fmt.Errorf("cannot change the encryption of the state's backups: %w", err)
	}
	return nil
}
