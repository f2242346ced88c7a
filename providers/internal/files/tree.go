package files

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/corbel-iac/corbel/internal/atomicfile"
)

// tree is the directory of one provider configuration, for one run. All access goes
// through os.Root, which refuses to leave it, even by way of a symbolic link.
type tree struct {
	dir   string
	locks sync.Map // path to *sync.Mutex
	// claimed holds the paths that a resource has taken in this run. When a resource is
	// renamed, or replaced with create-before-destroy, the old one's delete must leave the path alone.
	claimed sync.Map
}

func (t *tree) lock(name string) (unlock func()) {
	stored, _ := t.locks.LoadOrStore(name, new(sync.Mutex))
	mutex := stored.(*sync.Mutex)
	mutex.Lock()
	return mutex.Unlock
}

var errNoRoot = errors.New("the provider's root is not known yet")

// look runs use on the root. If there is no root yet, the error satisfies missing.
func (t *tree) look(use func(*os.Root) error) error {
	if t == nil {
		return errNoRoot
	}
	root, err := os.OpenRoot(t.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return use(root)
}

// change makes the root and the parents of name, and runs use while no other resource changes name.
func (t *tree) change(name string, use func(*os.Root) error) error {
	if t == nil {
		return errNoRoot
	}
	defer t.lock(name)()
	if err := os.MkdirAll(t.dir, 0o777); err != nil {
		return err
	}
	return t.look(func(root *os.Root) error {
		err := makeParents(root, name)
		if err == nil {
			err = use(root)
		}
		if err == nil {
			t.claimed.Store(name, true)
		}
		return err
	})
}

// release runs remove unless another resource has taken name over.
func (t *tree) release(name string, remove func() error) error {
	if t == nil {
		return errNoRoot
	}
	defer t.lock(name)()
	if _, taken := t.claimed.Load(name); taken {
		return nil
	}
	return remove()
}

// makeParents lets other resources make the same directories at the same time, which Root.MkdirAll does not.
func makeParents(root *os.Root, name string) error {
	parent := filepath.Dir(name)
	if parent == "." {
		return nil
	}
	if err := makeParents(root, parent); err != nil {
		return err
	}
	if err := root.Mkdir(parent, 0o777); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// fullPath is relative if the root is, so that a project can move with its state.
func (t *tree) fullPath(name string) string { return filepath.ToSlash(filepath.Join(t.dir, name)) }

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// errOtherKind is a directory or a link where a file is expected, or the reverse.
var errOtherKind = errors.New("something of another kind is in its place; move that away, or choose another path")

// statKind does not follow a final link: the link's target is not what the resource manages.
func statKind(root *os.Root, name string, kind fs.FileMode) (fs.FileInfo, error) {
	info, err := root.Lstat(name)
	if err == nil && info.Mode().Type() != kind {
		return nil, errOtherKind
	}
	return info, err
}

func gone(err error) bool { return missing(err) || errors.Is(err, errOtherKind) }

// fileFacts is what is on disk, without the content.
type fileFacts struct {
	fs.FileInfo
	checksum string
}

func inspectFile(root *os.Root, name string) (fileFacts, error) {
	info, err := statKind(root, name, 0)
	if err != nil {
		return fileFacts{}, err
	}
	file, err := root.Open(name)
	if err != nil {
		return fileFacts{}, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fileFacts{info, hex.EncodeToString(hash.Sum(nil))}, err
}

func checksum(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// writeFile replaces name in one step, so that no reader sees half of it. The
// umask applies unless the mode is exact. Content is never more open than its mode.
func writeFile(root *os.Root, name string, content []byte, mode fs.FileMode, exact bool) error {
	batch := atomicfile.Batch{Root: root, ExactModes: exact}
	defer batch.Discard()
	if err := batch.Add(name, content, mode); err != nil {
		return err
	}
	return batch.Commit()
}
