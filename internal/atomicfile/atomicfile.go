// Package atomicfile replaces files by writing beside them and renaming, so
// that a reader sees the old content or the new, and a failure leaves the old.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Write replaces one file, whose directory must exist. The content is on the disk before it takes
// the name, and a symbolic link stays one. The umask applies to mode.
func Write(path string, content []byte, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	batch := Batch{sync: true}
	defer batch.Discard()
	if err := batch.Add(path, content, mode); err != nil {
		return err
	}
	return batch.Commit()
}

// Batch writes several files before it renames any, so that a full disk leaves them all as they were.
// Defer Discard. The zero value is ready.
type Batch struct {
	// Root confines the paths, unless it is nil.
	Root *os.Root
	// ExactModes overrides the umask. Content is never more open than its mode.
	ExactModes bool

	sync bool
	// made lists what is new on disk, parents first.
	made   []string
	drafts []draft
}

type draft struct{ path, target string }

// MakeDir makes a directory and its parents. Discard removes those that were not there.
func (b *Batch) MakeDir(dir string) error {
	if _, err := b.tree().Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := b.MakeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := b.tree().Mkdir(dir, 0o777); err != nil {
		return err
	}
	b.made = append(b.made, dir)
	return nil
}

// Add writes the content that target is to get.
func (b *Batch) Add(target string, content []byte, mode fs.FileMode) error {
	path := filepath.Join(filepath.Dir(target), ".corbel-"+rand.Text())
	file, err := b.tree().OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	b.made, b.drafts = append(b.made, path), append(b.drafts, draft{path, target})
	_, err = file.Write(content)
	if err == nil && b.ExactModes {
		err = file.Chmod(mode)
	}
	if err == nil && b.sync {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// Commit gives each file its name.
func (b *Batch) Commit() error {
	for _, d := range b.drafts {
		if err := b.tree().Rename(d.path, d.target); err != nil {
			return err
		}
	}
	b.made, b.drafts = nil, nil
	return nil
}

// Discard removes what has not been committed, as far as it can: the error that led here is the one to report.
func (b *Batch) Discard() {
	for _, made := range slices.Backward(b.made) {
		_ = b.tree().Remove(made)
	}
	b.made, b.drafts = nil, nil
}

// tree is an os.Root, or the whole file system.
type tree interface {
	OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error)
	Stat(name string) (fs.FileInfo, error)
	Mkdir(name string, mode fs.FileMode) error
	Rename(from, to string) error
	Remove(name string) error
}

func (b *Batch) tree() tree {
	if b.Root != nil {
		return b.Root
	}
	return unconfined{}
}

type unconfined struct{}

func (unconfined) OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, mode)
}
func (unconfined) Stat(name string) (fs.FileInfo, error)     { return os.Stat(name) }
func (unconfined) Mkdir(name string, mode fs.FileMode) error { return os.Mkdir(name, mode) }
func (unconfined) Rename(from, to string) error              { return os.Rename(from, to) }
func (unconfined) Remove(name string) error                  { return os.Remove(name) }
