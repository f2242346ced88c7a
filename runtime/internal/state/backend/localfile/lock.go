package localfile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/corbel-iac/corbel/internal/gitignore"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

var errHeld = errors.New("the lock is held")

// Lock locks the state file itself, as Terraform does, making an empty one if need be.
func (b Backend) Lock(ctx context.Context, place backend.Place, info backend.LockInfo) (backend.Writer, error) {
	w := &writer{reader: reader{b.files(place)}, named: place.Workspace != backend.DefaultWorkspace}
	for w.file == nil {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		err := w.acquire()
		if errors.Is(err, errHeld) {
			return nil, &backend.LockedError{Holder: w.holder(), Advice: "The lock frees itself when that process ends."}
		}
		if err != nil {
			return nil, fmt.Errorf("cannot lock the state: %w", err)
		}
	}
	gitignore.Cover(w.state(), w.scratch(), w.journal(), w.backup())
	info.Path = w.state()
	content, _ := json.Marshal(info)
	// On a full disk the lock must still be had, even if it cannot name its holder.
	_ = os.WriteFile(w.info(), content, 0o600)
	return w, nil
}

// acquire leaves w.file nil if a holder replaced the file between its opening and its locking.
func (w *writer) acquire() error {
	if _, err := os.Stat(w.dir()); err != nil {
		if err := os.MkdirAll(w.dir(), 0o755); err != nil {
			return err
		}
		w.madeDir = true
	}
	file, err := open(w.state(), os.O_RDWR|os.O_CREATE)
	if err != nil {
		return err
	}
	if err = lock(file); err == nil && isAt(file, w.state()) {
		if w.seen, err = statRegular(file); err == nil {
			w.file = file
			return nil
		}
	}
	return errors.Join(err, file.Close())
}

// holder is as much as the lock's description tells. A holder that died leaves that file behind.
func (f files) holder() (found backend.LockInfo) {
	if content, err := readFile(f.info(), 1<<20, errHeld); err == nil {
		_ = json.Unmarshal(content, &found)
	}
	return found
}

// Close unlocks, and takes away what was made only in order to lock.
func (w *writer) Close() error {
	if w.log != nil {
		w.log.Close()
	}
	if !isAt(w.file, w.state()) {
		return w.file.Close()
	}
	if info, err := w.file.Stat(); err == nil && info.Size() == 0 {
		err = errors.Join(unlessMissing(os.Remove(w.info())), os.Remove(w.state()), retire(w.file))
		if w.madeDir {
			_ = os.Remove(w.dir()) // Only an empty one goes.
		}
		return err
	}
	// Closing alone would leave the lock with any child that another goroutine is just starting.
	return errors.Join(unlessMissing(os.Remove(w.info())), unlock(w.file), w.file.Close())
}
