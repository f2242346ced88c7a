package modules

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/corbel-iac/corbel/internal/diag"
)

// Installed finds the packages that init, ours or OpenTofu's, has put below a working directory.
func Installed(dir string) Locator {
	read := func(name string) func() (Records, error) {
		return sync.OnceValues(func() (Records, error) { return ReadRecords(dir, name) })
	}
	return installed{dir, read(RecordsFile), read(LockFile)}
}

type installed struct {
	dir            string
	records, locks func() (Records, error)
}

func (in installed) Locate(call Call) (Package, error) {
	source, versions, err := call.Parse()
	records, unreadable := in.records()
	locks, unreadableLocks := in.locks()
	if err = cmp.Or(err, unreadable, unreadableLocks); err != nil {
		return Package{}, err
	}
	record, lock, root := records[call.Key], locks[call.Key], path.Join(Dir, call.Key)
	subdir, err := filepath.Rel(root, record.Dir)
	onDisk := filepath.Join(in.dir, root)
	_, missing := os.Stat(onDisk)
	recorded, _ := ParseSource(record.Source)
	switch {
	case err != nil || missing != nil || !filepath.IsLocal(subdir):
		return Package{}, diag.Errorf(diag.Pos{}, "the module has not been fetched").Mend("Run: init")
	case !record.Serves(source, versions) || recorded.Subdir != source.Subdir:
		return Package{}, diag.Errorf(diag.Pos{}, "the module's source or version has changed since it was fetched").Mend("Run: init")
	case lock.Serves(source, versions) && (lock.Version != record.Version || lock.Checksum != checksumOf(record, onDisk)):
		return Package{}, diag.Errorf(diag.Pos{}, "the module in %s is not the one that %s pins", root, LockFile).Mend("Run: init")
	}
	return Package{Files: os.DirFS(onDisk), Root: root, Subdir: filepath.ToSlash(subdir), Version: record.Version}, nil
}

// checksumOf trusts the record where it can, since modules write files into their own directories.
func checksumOf(record Record, dir string) string {
	if record.Checksum != "" {
		return record.Checksum
	}
	tree, _ := ReadTree(dir) // One that cannot be read matches nothing.
	return tree.Checksum()
}
