package golang

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/pack"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// The limits of an archive. The size is a little more than Lambda takes.
const (
	maxArchiveSize    = 256 << 20
	maxArchiveEntries = 100_000
)

// unarchived matches what differs between checkouts of the same code, or holds secrets.
var unarchived = regexp.MustCompile(`^(\.git|\.terraform|\.DS_Store|__pycache__)$|\.tfstate|\.tfvars(\.json)?$`)

// ArchiveDir is Archive for a directory on disk.
func (s *Scope) ArchiveDir(dir string) expr.Expr {
	if dir == "" {
		return s.Archive(nil, "a directory without a name")
	}
	if filepath.IsAbs(dir) {
		return s.Archive(os.DirFS(dir), dir)
	}
	return s.Archive(os.DirFS(filepath.Join(s.Dir(), dir)), dir)
}

// Archive declares a zip file of the files, which messages call what, and returns its path.
func (s *Scope) Archive(files fs.FS, what string) expr.Expr {
	archive, err := readArchive(files)
	if err != nil {
		s.program.report(diag.Errorf(govalue.Caller(), "cannot archive %s: %v", what, err).
			Mend("Name the directory that holds the code. A relative name starts from the working directory, which --chdir changes."))
	}
	s.program.config.Archives = append(s.program.config.Archives, archive)
	return govalue.Text(archive.Path)
}

// readArchive lists every file before it reads any, so that too much is refused quickly.
func readArchive(files fs.FS) (archive program.Archive, err error) {
	if files == nil {
		return archive, errors.New("there is nothing to read")
	}
	l := listing{FS: files}
	if err := l.add("."); err != nil {
		return archive, err
	}
	if len(l.names) == 0 {
		return archive, errors.New("it holds no files")
	}
	hash := sha256.New()
	for _, name := range l.names {
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return archive, err
		}
		_, _ = fmt.Fprintf(hash, "%s\x00%x\n", name, sha256.Sum256(content))
		// Neither embed.FS nor a checkout on Windows tells which files are executable.
		archive.Files = append(archive.Files, pack.File{Name: name, Content: content, Executable: true})
	}
	archive.Path = fmt.Sprintf(".terraform/archives/%x.zip", hash.Sum(nil)[:16])
	return archive, nil
}

type listing struct {
	fs.FS
	names   []string
	size    int64
	entries int
}

func (l *listing) add(dir string) error {
	entries, err := fs.ReadDir(l.FS, dir)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && dir == "." {
		return pathErr.Err
	} else if err != nil {
		return err
	}
	if l.entries += len(entries); l.entries > maxArchiveEntries {
		return fmt.Errorf("it holds more than the limit of %d files and directories", maxArchiveEntries)
	}
	for _, entry := range entries {
		if !unarchived.MatchString(entry.Name()) {
			if err := l.addEntry(path.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

// addEntry follows links. The system ends a circle of them with an error.
func (l *listing) addEntry(name string) error {
	switch info, err := fs.Stat(l.FS, name); {
	case err != nil:
		return err
	case info.IsDir():
		return l.add(name)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is neither a file nor a directory", name)
	case l.size+info.Size() > maxArchiveSize:
		return fmt.Errorf("its files are larger than the limit of %d MiB", maxArchiveSize>>20)
	default:
		l.names, l.size = append(l.names, name), l.size+info.Size()
		return nil
	}
}
