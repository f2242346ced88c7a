// Package statefile reads and writes version 4 of Terraform's state format.
package statefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// The limits of a state file.
const (
	MaxSize    int64 = 2 << 30
	MaxObjects       = 2_000_000
)

const version = 4

// The errors of a state past the limits.
var (
	ErrTooLarge       = fmt.Errorf("the state is larger than the limit of %d GiB; split the stack", MaxSize>>30)
	ErrTooManyObjects = fmt.Errorf("the state has more than the limit of %d objects; split the stack", MaxObjects)
)

// Decode reads a state file. An empty one is a state that was never written.
func Decode(data []byte) (*state.State, error) {
	switch {
	case len(data) == 0:
		return state.New(), nil
	case int64(len(data)) > MaxSize:
		return nil, ErrTooLarge
	case data[0] != '{':
		// PowerShell's redirection and some editors add a byte order mark.
		data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	d := NewDecoder()
	d.Reset(data)
	s, refusal := d.state()
	if refusal != nil {
		return nil, refusal
	}
	if d.err != nil || d.json.Skip() != io.EOF { //nolint:errorlint // a wrapped one means a partial value
		return nil, explain(data, d.err)
	}
	if !utf8.Valid(data) {
		return nil, errors.New("the state is not UTF-8; an editor may have saved it in another encoding")
	}
	liftGuard(s)
	return s, nil
}

// state returns an error for a sound file that is not ours to read. Damage is left in d.err.
func (d *Decoder) state() (*state.State, error) {
	s, versioned := state.New(), false
	for key := range d.Members() {
		switch string(key) {
		case "version":
			versioned = true
			if found := d.Uint(); found != version && d.err == nil {
				return nil, otherVersion(found)
			}
		case "terraform_version":
			s.TerraformVersion = d.Text()
		case "serial":
			s.Serial = d.Uint()
		case "lineage":
			s.Lineage = d.Text()
		case "outputs":
			d.outputs(s)
		case "resources":
			for range d.Elements() {
				d.addResource(s)
			}
		case interruptedKey:
			for range d.Elements() {
				s.Interrupted = append(s.Interrupted, d.Operation())
			}
		case settingsKey:
			d.settingsTable()
		case journalKey:
			s.Journal = d.Text()
		default:
			d.keep(&s.Extra, key)
		}
	}
	d.resolveSettings(s)
	if d.err == nil && !versioned {
		return nil, errors.New(`this is not a state file: it has no "version"`)
	}
	return s, nil
}

func (d *Decoder) outputs(s *state.State) {
	for name := range d.Members() {
		if len(name) == 0 {
			d.Failf("an output has no name")
		}
		s.Outputs[string(name)] = d.Output()
	}
}

func (d *Decoder) addResource(s *state.State) {
	resource := d.Resource()
	for _, instance := range resource.Instances {
		if s.Objects[instance.Addr] != nil {
			d.Failf("%s is listed twice", instance.Addr)
		}
		s.Objects[instance.Addr] = instance.Object
	}
	if len(s.Objects) > MaxObjects {
		d.fail(ErrTooManyObjects)
	}
	if resource.Extra != nil && len(resource.Instances) > 0 {
		if s.ResourceExtra == nil {
			s.ResourceExtra = map[addrs.Resource]state.Extra{}
		}
		s.ResourceExtra[resource.Instances[0].Addr.Instance.Resource] = resource.Extra
	}
}

func otherVersion(found uint64) error {
	if found < version {
		return fmt.Errorf("the state has format version %d, and Corbel reads version %d; "+
			"upgrade it with one apply of Terraform 0.13", found, version)
	}
	return fmt.Errorf("the state has format version %d, and Corbel reads version %d; "+
		"go on with the tool that wrote it, or upgrade Corbel", found, version)
}

// explain names the cause of a failure: a limit, broken JSON, or else JSON of the wrong shape.
func explain(data []byte, err error) error {
	for _, limit := range []error{ErrTooManyObjects, state.ErrTooManyDependencies} {
		if errors.Is(err, limit) {
			return limit
		}
	}
	var file struct{ Version uint64 }
	syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &file))
	switch {
	case file.Version != 0 && file.Version != version:
		return otherVersion(file.Version)
	case !broken:
		return fmt.Errorf("the state is damaged: %w", err)
	case endsEarly(data):
		return fmt.Errorf("the state is truncated: it ends after %d bytes, before its JSON does", len(data))
	}
	line := 1 + bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n"))
	return fmt.Errorf("the state is not valid JSON: line %d: %w", line, syntax)
}

func endsEarly(data []byte) bool {
	err := json.NewDecoder(bytes.NewReader(data)).Decode(&struct{}{})
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}
