package funcs

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// directory is where relative paths start.
type directory string

// onFiles defines a function that depends on the directory of the run.
func onFiles(result cty.Type, compute func(directory, []cty.Value) (cty.Value, error), parameters ...string) Function {
	return Function{ReadsMachine: true, bind: func(r Run) function.Function {
		return plain(result, func(args []cty.Value) (cty.Value, error) { return compute(directory(r.Dir), args) }, stringParameters(parameters...)...)
	}}
}

// onPath is onFiles from a path to a string.
func onPath(compute func(directory, string) (string, error)) Function {
	return onFiles(cty.String, func(d directory, args []cty.Value) (cty.Value, error) {
		result, err := compute(d, args[0].AsString())
		return cty.StringVal(result), err
	}, "path")
}

func expandHome(path string) (string, error) {
	rest, ok := strings.CutPrefix(path, "~")
	if !ok {
		return path, nil
	}
	if rest != "" && rest[0] != '/' && rest[0] != '\\' {
		return "", errors.New("cannot expand another user's home directory")
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, rest), err
}

func (d directory) resolve(path string) (string, error) {
	path, err := expandHome(path)
	if filepath.IsAbs(path) {
		return filepath.Clean(path), err
	}
	return filepath.Join(string(d), path), err
}

func (d directory) absolute(path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(string(d), path)
	}
	path, err := filepath.Abs(path)
	return filepath.ToSlash(path), err
}

func (d directory) read(path string, consume func(io.Reader) (string, error)) (string, error) {
	path, err := d.resolve(path)
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("there is no file %s; to read one that a resource makes, use that resource's attributes", path)
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	return consume(file)
}

func (d directory) text(path string) (string, error) {
	return d.read(path, func(file io.Reader) (string, error) {
		content, err := io.ReadAll(file)
		if err == nil && !utf8.Valid(content) {
			err = fmt.Errorf("%s is not UTF-8 text; read it with FileBase64", path)
		}
		return string(content), err
	})
}

func (d directory) base64(path string) (string, error) {
	return d.read(path, func(file io.Reader) (string, error) {
		content, err := io.ReadAll(file)
		return base64.StdEncoding.EncodeToString(content), err
	})
}

func (d directory) exists(args []cty.Value) (cty.Value, error) {
	path, err := d.resolve(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return cty.False, nil
	}
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	return cty.True, err
}

// matching lists the regular files below a directory that match a pattern.
func (d directory) matching(args []cty.Value) (cty.Value, error) {
	root, err := d.resolve(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	// The root stays out of the pattern, since its name may hold wildcards.
	start, pattern := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(args[1].AsString())))
	matches, err := doublestar.Glob(os.DirFS(filepath.Join(root, start)), pattern)
	if err != nil {
		return cty.NilVal, err
	}
	found := cty.NewValueSet(cty.String)
	for _, match := range matches {
		relative := filepath.Join(".", start, match)
		info, err := os.Stat(filepath.Join(root, relative))
		if err != nil {
			return cty.NilVal, err
		}
		if info.Mode().IsRegular() {
			found.Add(cty.StringVal(filepath.ToSlash(relative)))
		}
	}
	return cty.SetValFromValueSet(found), nil
}
