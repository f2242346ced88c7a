package recorder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
)

// World is the directory in which the provider keeps its objects, its call log and its faults.
// Any number of processes may share one.
type World string

// In returns the world that a provider without a dir setting uses when it runs in a working directory.
func In(workingDir string) World { return World(filepath.Join(workingDir, "rec")) }

// Object is a remote object.
type Object struct {
	// ID is the Name, a hyphen, and how many objects of that name there have been.
	ID, Host, Name string
	Key, Value     *string           `json:",omitempty"`
	Tags           map[string]string `json:",omitzero"`
	// Token is the last write-only value received.
	Token string `json:",omitempty"`
}

func (w World) path(parts ...string) string {
	return filepath.Join(string(w), filepath.Join(parts...))
}

func (w World) objectPath(id string) string { return w.path("objects", url.QueryEscape(id)+".json") }

// write replaces a file in one step, since other processes read it at any time.
func (w World) write(path string, content any) error {
	encoded, err := json.Marshal(content)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", encoded, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// load reads a JSON file. One that does not exist gives the zero value.
func load[T any](path string) (content T, err error) {
	encoded, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return content, nil
	}
	if err == nil {
		err = json.Unmarshal(encoded, &content)
	}
	return content, err
}

// Objects returns what exists, by ID.
func (w World) Objects() (map[string]Object, error) {
	entries, err := os.ReadDir(w.path("objects"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	objects := map[string]Object{}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		object, err := load[*Object](w.path("objects", entry.Name()))
		if err != nil {
			return nil, err
		}
		if object != nil {
			objects[object.ID] = *object
		}
	}
	return objects, nil
}

// Put stores an object. Tests use it for drift, and for something to import.
func (w World) Put(object Object) error { return w.write(w.objectPath(object.ID), object) }

// Remove deletes an object, if it exists.
func (w World) Remove(id string) error { return os.RemoveAll(w.objectPath(id)) }

// find returns nil if the host has no such object.
func (w World) find(host, id string) (*Object, error) {
	object, err := load[*Object](w.objectPath(id))
	if object == nil || object.Host != host {
		return nil, err
	}
	return object, err
}

// newID claims the next ID for a name, so that the same history gives the same IDs.
func (w World) newID(name string) (string, error) {
	if err := os.MkdirAll(w.path("ids"), 0o700); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		id := fmt.Sprintf("%s-%d", name, n)
		claim, err := os.OpenFile(w.path("ids", url.QueryEscape(id)), os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			return id, claim.Close()
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
}
