package localfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

type writer struct {
	reader
	// file is the state file, open and locked. seen is how this writer found or left it.
	file *os.File
	seen fs.FileInfo
	log  *os.File

	named, madeDir bool
}

func (w *writer) ReadState(context.Context) ([]byte, error) {
	return readAll(w.file, statefile.MaxSize, statefile.ErrTooLarge)
}

func (w *writer) check() error {
	now, err := os.Stat(w.state())
	switch {
	case unlessMissing(err) != nil:
		return err
	case err != nil || !os.SameFile(now, w.seen):
		return fmt.Errorf("%w: the state file was removed or replaced", backend.ErrLockLost)
	case now.Size() != w.seen.Size() || !now.ModTime().Equal(w.seen.ModTime()):
		return backend.ErrChanged
	}
	return nil
}

func (w *writer) Append(_ context.Context, record []byte) (err error) {
	if err := w.check(); err != nil {
		return err
	}
	if w.log == nil {
		if w.log, err = open(w.journal(), os.O_WRONLY|os.O_CREATE|os.O_EXCL); err != nil {
			return err
		}
		if err := syncDir(w.dir()); err != nil {
			return err
		}
	} else if !isAt(w.log, w.journal()) {
		return errors.New("the journal was removed or replaced")
	}
	if _, err := w.log.Write(record); err != nil {
		return err
	}
	return w.log.Sync()
}

func (w *writer) Backup(_ context.Context, tag string) (string, error) {
	if err := w.check(); err != nil || w.seen.Size() == 0 {
		return "", err
	}
	name := backend.BackupName(w.state(), tag)
	backup, err := w.replace(name, func(to io.Writer) error {
		_, err := io.Copy(to, io.NewSectionReader(w.file, 0, w.seen.Size()))
		return err
	})
	if err != nil {
		return "", err
	}
	return name, backup.Close()
}

func (w *writer) backups() (paths []string, err error) {
	entries, err := os.ReadDir(w.dir())
	for _, entry := range entries {
		if backend.IsBackup(filepath.Base(w.state()), entry.Name()) {
			paths = append(paths, filepath.Join(w.dir(), entry.Name()))
		}
	}
	return paths, err
}

func (w *writer) RewriteBackups(_ context.Context, rewrite backend.Rewrite) error {
	paths, err := w.backups()
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := w.rewriteBackup(path, rewrite); err != nil {
			return err
		}
	}
	return syncDir(w.dir())
}

func (w *writer) rewriteBackup(path string, rewrite backend.Rewrite) error {
	content, err := readFile(path, statefile.MaxSize, statefile.ErrTooLarge)
	if err != nil {
		return err
	}
	if content, err = rewrite(path, content); content == nil {
		return err
	}
	backup, err := w.replace(path, backend.Content(content))
	if err != nil {
		return err
	}
	return backup.Close()
}

func (w *writer) WriteState(_ context.Context, write func(io.Writer) error) error {
	if err := w.check(); err != nil {
		return err
	}
	file, err := w.replace(w.state(), write)
	if err != nil {
		return err
	}
	old := w.file
	w.file = file
	w.seen, err = file.Stat()
	if err = errors.Join(err, syncDir(w.dir())); err != nil {
		old.Close()
		return err
	}
	return retire(old)
}

// replace atomically gives path a new file, which is locked before it gets there and is returned open.
func (w *writer) replace(path string, write func(io.Writer) error) (*os.File, error) {
	if err := unlessMissing(os.Remove(w.scratch())); err != nil {
		return nil, err
	}
	file, err := open(w.scratch(), os.O_RDWR|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return nil, err
	}
	for _, step := range []func() error{
		func() error { return lock(file) },
		func() error { return write(file) },
		file.Sync,
		w.check,
		func() error { return rename(w.scratch(), path) },
	} {
		if err := step(); err != nil {
			return nil, errors.Join(err, file.Close(), os.Remove(w.scratch()))
		}
	}
	return file, nil
}

func (w *writer) RemoveJournal(context.Context) error {
	if err := w.check(); err != nil {
		return err
	}
	if w.log != nil {
		w.log.Close()
		w.log = nil
	}
	return unlessMissing(os.Remove(w.journal()))
}

// Delete empties the state file, which Close then removes.
func (w *writer) Delete(context.Context) error {
	if err := w.check(); err != nil {
		return err
	}
	paths, err := w.backups()
	for _, path := range paths {
		err = errors.Join(err, os.Remove(path))
	}
	if err != nil {
		return err
	}
	w.madeDir = w.named
	return w.file.Truncate(0)
}
