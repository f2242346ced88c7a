package localfile

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/journal"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

type reader struct{ files }

func (r reader) ReadState(context.Context) ([]byte, error) {
	data, err := readFile(r.state(), statefile.MaxSize, statefile.ErrTooLarge)
	return data, unlessMissing(err)
}

func (r reader) ReadJournal(context.Context) ([]byte, error) {
	data, err := readFile(r.journal(), journal.MaxSize, journal.ErrTooLarge)
	return data, unlessMissing(err)
}

func (reader) Close() error { return nil }

func (r reader) HasBackup(context.Context) (bool, error) {
	backup, err := os.Stat(r.backup())
	return err == nil && backup.Size() > 0, unlessMissing(err)
}

func readFile(path string, limit int64, tooLarge error) ([]byte, error) {
	file, err := open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := readAll(file, limit, tooLarge)
	if err == nil && !isAt(file, path) {
		return nil, backend.ErrMoved
	}
	return data, err
}

func readAll(file *os.File, limit int64, tooLarge error) ([]byte, error) {
	info, err := statRegular(file)
	if err != nil {
		return nil, err
	}
	return backend.ReadAll(io.NewSectionReader(file, 0, info.Size()), info.Size(), limit, tooLarge)
}

func statRegular(file *os.File) (fs.FileInfo, error) {
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", file.Name())
	}
	return info, err
}

// isAt reports whether path still names the open file.
func isAt(file *os.File, path string) bool {
	opened, openedErr := file.Stat()
	named, namedErr := os.Stat(path)
	return openedErr == nil && namedErr == nil && os.SameFile(opened, named)
}
