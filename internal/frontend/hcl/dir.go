package hcl

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/corbel-iac/corbel/internal/diag"
)

// maxFileSize is the size in bytes of the largest file that is loaded.
const maxFileSize = 16 << 20

// Dir is the directory of one module.
type Dir struct {
	// FS holds the package that the module is in. If it is nil, the module is on disk.
	FS fs.FS
	// Root is where the package lies during a run, such as ".terraform/modules/vpc". A local source cannot leave it.
	Root string
	// Path leads to the module from Root, or without one from the working directory. It has slashes.
	Path string
	// Source and Version, which is exact, name a module that was fetched.
	Source, Version string
}

// spelled is the value of path.module.
func (d Dir) spelled() string { return path.Clean(path.Join(d.Root, d.Path)) }

// local follows a source that starts with "./" or "../".
func (d Dir) local(source string) (Dir, error) {
	next := Dir{FS: d.FS, Root: d.Root, Path: path.Join(d.Path, strings.ReplaceAll(source, `\`, "/"))}
	if (d.FS != nil || d.Root != "") && !fs.ValidPath(next.Path) {
		return next, fmt.Errorf("the source %q leads out of the package that holds this module", source)
	}
	return next, nil
}

func isLocal(source string) bool {
	return slices.ContainsFunc([]string{"./", "../", `.\`, `..\`}, func(start string) bool { return strings.HasPrefix(source, start) })
}

// place is the absolute path of the directory.
func (d Dir) place(workingDir string) string {
	if spelled := filepath.FromSlash(d.spelled()); !filepath.IsAbs(spelled) {
		return filepath.Join(workingDir, spelled)
	}
	return filepath.FromSlash(d.spelled())
}

func (d Dir) files(workingDir string) (fs.FS, error) {
	if d.FS == nil {
		return os.DirFS(d.place(workingDir)), nil
	}
	return fs.Sub(d.FS, path.Clean(d.Path))
}

// listFiles gives the names of a module's files, in order.
func listFiles(files fs.FS) ([]string, error) {
	entries, err := fs.ReadDir(files, ".")
	present := map[string]bool{}
	for _, entry := range entries {
		present[entry.Name()] = !entry.IsDir()
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		stem, extension := splitName(name)
		hidden := strings.HasPrefix(extension, ".tf") && present[stem+".tofu"+extension[len(".tf"):]]
		if extension != "" && present[name] && !hidden && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
	}
	return names, err
}

// splitName gives no extension for a file that is not HCL.
func splitName(name string) (stem, extension string) {
	for _, extension := range []string{".tf", ".tofu", ".tf.json", ".tofu.json"} {
		if stem, ok := strings.CutSuffix(name, extension); ok {
			return stem, extension
		}
	}
	return name, ""
}

func isOverride(name string) bool {
	stem, _ := splitName(name)
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// readText returns a file as UTF-8. Its line ends stay, since they are part of a heredoc's value in OpenTofu too.
func readText(files fs.FS, name, place string) ([]byte, error) {
	file, err := files.Open(name)
	var raw []byte
	if err == nil {
		defer file.Close()
		raw, err = io.ReadAll(io.LimitReader(file, maxFileSize+1))
	}
	pos := diag.Pos{File: place}
	if err != nil {
		return nil, diag.Errorf(pos, "cannot read this file: %v", cause(err))
	}
	if len(raw) > maxFileSize {
		return nil, diag.Errorf(pos, "this file is larger than the limit of %d MiB", maxFileSize>>20).Mend("Split it.")
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	for line := range bytes.Lines(text) {
		if pos.Line++; err != nil || !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, diag.Errorf(pos, "the file's encoding is neither UTF-8 nor UTF-16 with a byte order mark").Mend("Save it as UTF-8.")
		}
		// HCL would take all that follows a comment for part of it, and the plan would delete those resources.
		if bytes.IndexByte(bytes.TrimRight(line, "\r\n"), '\r') >= 0 {
			return nil, diag.Errorf(pos, "a line ends in a lone carriage return").Mend("Save the file with LF or CRLF line ends.")
		}
	}
	return text, err
}

func cause(err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		return inPath.Err
	}
	return err
}
