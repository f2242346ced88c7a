package plan

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/corbel-iac/corbel/internal/atomicfile"
	"github.com/corbel-iac/corbel/internal/gitignore"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

// A saved plan is the line "corbel plan VERSION", the SHA-256 of the rest, and a document in JSON.
// Under encryption, all of that lies in an envelope.
const (
	magic         = "corbel plan "
	formatVersion = 2
	// MaxFileSize limits a saved plan.
	MaxFileSize int64 = 4 << 30
)

// ErrNotAPlan is a file that does not start as a saved plan does.
var ErrNotAPlan = errors.New("not a plan saved by Corbel")

var errTooLarge = fmt.Errorf("the plan is larger than the limit of %d GiB; split the stack, or apply without saving", MaxFileSize>>30)

// Save writes p to a file that only its owner can read. The file is replaced in one step.
func Save(path string, p *Plan) error {
	gitignore.Cover(path)
	if err := save(path, p); err != nil {
		return fmt.Errorf("cannot save the plan to %s: %w", path, err)
	}
	return nil
}

func save(path string, p *Plan) error {
	body, err := marshal(p)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(body)
	content := append(fmt.Appendf(nil, "%s%d\n%s", magic, formatVersion, sum[:]), body...)
	if content, err = p.Keys.Seal(context.Background(), content); err != nil {
		return err
	}
	if int64(len(content)) > MaxFileSize {
		return errTooLarge
	}
	// A device or a pipe is written to, and must not be replaced.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, content, 0o600)
	}
	return atomicfile.Write(path, content, 0o600)
}

// Load reads a saved plan. The error wraps ErrNotAPlan if the file is something else, such as a state.
// It asks for the keys only if the file is encrypted.
func Load(ctx context.Context, path string, keys func() (keyring.Ring, error)) (*Plan, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var p *Plan
	buffered := bufio.NewReader(file)
	if head, _ := buffered.Peek(len(magic)); keyring.StartsSealed(head) {
		p, err = readSealed(ctx, buffered, info.Size(), keys)
	} else {
		p, err = read(buffered, info.Size())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func readSealed(ctx context.Context, r io.Reader, size int64, keys func() (keyring.Ring, error)) (*Plan, error) {
	file, err := backend.ReadAll(r, size, MaxFileSize, errTooLarge)
	if err != nil {
		return nil, err
	}
	ring, err := keys()
	if err != nil {
		return nil, err
	}
	opened, err := ring.Open(ctx, file)
	if err != nil {
		return nil, keyring.About("the plan", err)
	}
	p, err := read(bytes.NewReader(opened.Content), 0)
	if err == nil {
		p.Keys = ring
	}
	return p, err
}

func read(r io.Reader, size int64) (*Plan, error) {
	buffered := bufio.NewReader(io.LimitReader(r, MaxFileSize))
	line, err := buffered.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return nil, err
	}
	rest, ours := strings.CutPrefix(string(line), magic)
	switch version, err := strconv.Atoi(strings.TrimSpace(rest)); {
	case bytes.HasPrefix(line, []byte("PK\x03\x04")):
		return nil, fmt.Errorf("%w: it is a zip archive, as the plans of Terraform and OpenTofu are", ErrNotAPlan)
	case !ours || err != nil:
		return nil, ErrNotAPlan
	case version < 1 || version > formatVersion:
		return nil, fmt.Errorf("the plan has format version %d, and this program reads only up to %d; make a new plan", version, formatVersion)
	case size > MaxFileSize:
		return nil, errTooLarge
	}
	content, err := io.ReadAll(buffered)
	if err != nil {
		return nil, err
	}
	if len(content) < sha256.Size || [sha256.Size]byte(content) != sha256.Sum256(content[sha256.Size:]) {
		return nil, errors.New("the plan is cut short or damaged; copy it as a binary file, or make a new one")
	}
	p, err := unmarshal(content[sha256.Size:])
	if err != nil {
		return nil, fmt.Errorf("the plan cannot be read: %w", err)
	}
	return p, nil
}

func marshal(p *Plan) ([]byte, error) {
	e := encoder{places: map[string]int{}}
	saved := e.plan(p)
	if e.err != nil {
		return nil, e.err
	}
	return json.Marshal(saved)
}

func unmarshal(body []byte) (p *Plan, err error) {
	// cty panics at values and types that contradict themselves.
	defer func() {
		if recover() != nil {
			p, err = nil, errors.New("it holds a value that is not valid")
		}
	}()
	var saved document
	if err := json.Unmarshal(body, &saved); err != nil {
		return nil, err
	}
	var d decoder
	if p = d.plan(&saved); d.err != nil {
		return nil, d.err
	}
	return p, nil
}
