package differential

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// stateFile is a state as any tool would read it, without Corbel's own reader.
type stateFile struct {
	Outputs   map[string]json.RawMessage
	Resources []*storedResource
}

type storedResource struct {
	Module, Mode, Type, Name, Provider string
	Instances                          []*storedObject
}

type storedObject struct {
	Key           any `json:"index_key"`
	Status        string
	Deposed       string
	SchemaVersion int `json:"schema_version"`
	Attributes    map[string]any
	Sensitive     []any `json:"sensitive_attributes"`
	Identity      map[string]any
	Private       []byte
	Dependencies  []string
	CreateFirst   bool   `json:"create_before_destroy"`
	Owed          string `json:"corbel_replace"`
}

func statePath(dir string) string { return filepath.Join(dir, "terraform.tfstate") }

func readState(t testing.TB, dir string) *stateFile {
	t.Helper()
	var state stateFile
	if content, err := os.ReadFile(statePath(dir)); !errors.Is(err, fs.ErrNotExist) && (err != nil || len(content) > 0) {
		require.NoError(t, errors.Join(err, json.Unmarshal(content, &state)))
	}
	return &state
}

func (r *storedResource) address() string {
	address := r.Type + "." + r.Name
	if r.Mode == "data" {
		address = "data." + address
	}
	return strings.TrimPrefix(r.Module+"."+address, ".")
}

func (r *storedResource) declaration() string { return declaration(r.address()) }

func (r *storedResource) instance(o *storedObject) string {
	if o.Key == nil {
		return r.address()
	}
	key, _ := json.Marshal(o.Key)
	return fmt.Sprintf("%s[%s]", r.address(), key)
}

func (s *stateFile) find(id string) (*storedResource, *storedObject) {
	for _, resource := range s.Resources {
		for _, object := range resource.Instances {
			if resource.Mode == "managed" && object.Attributes["id"] == id {
				return resource, object
			}
		}
	}
	return nil, nil
}

// objects lists the IDs of the managed objects, each followed by "tainted" or "deposed" if it is.
func (s *stateFile) objects() (ids []string) {
	for _, resource := range s.Resources {
		for _, object := range resource.Instances {
			if resource.Mode == "managed" {
				ids = append(ids, object.label())
			}
		}
	}
	slices.Sort(ids)
	return ids
}

func (o *storedObject) label() string {
	label := strings.TrimSpace(fmt.Sprint(o.Attributes["id"], " ", o.Status))
	if o.Deposed != "" {
		label += " deposed"
	}
	return label
}

// outline shows what decides the order of deletes.
func (s *stateFile) outline() string {
	var text strings.Builder
	for _, resource := range s.Resources {
		for _, o := range resource.Instances {
			fmt.Fprintf(&text, "%s (%s) create first %t, on %v\n", resource.instance(o), o.label(), o.CreateFirst, o.Dependencies)
		}
	}
	return text.String()
}

func compact(v any) string {
	if text, ok := v.(string); ok {
		return text
	}
	text, _ := json.Marshal(v)
	return string(text)
}

func spellEach(values []any) (texts []string) {
	for _, value := range values {
		texts = append(texts, compact(value))
	}
	slices.Sort(texts)
	return texts
}
