package vars

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/corbel-iac/corbel/internal/diag"
)

// MaxFileSize is the size in bytes of the largest variable file that is read.
const MaxFileSize = 4 << 20

// SecretsNotice starts a file of synth --secrets. Such a file sets variables that only the exported HCL has.
const SecretsNotice = "Corbel generated these secrets. Keep them out of version control."

func hasSecretsNotice(text []byte) bool {
	return bytes.Contains(text[:min(len(text), 2*len(SecretsNotice))], []byte(SecretsNotice))
}

func parseFile(path string, text []byte) ([]assignment, diag.List) {
	if strings.HasSuffix(strings.ToLower(path), ".json") || bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return parseJSON(path, text)
	}
	return parseHCL(path, text)
}

// readText returns the file as UTF-8 with plain line ends, so that a heredoc
// means the same on every system.
func readText(path string) ([]byte, error) {
	raw, err := readLimited(path)
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, diag.Errorf(diag.Pos{File: path}, "cannot read this variable file: %v", err).
			Mend("Check its name. A relative name starts from the working directory, which --chdir changes.")
	}
	if len(raw) > MaxFileSize {
		return nil, diag.Errorf(diag.Pos{File: path}, "this variable file is larger than the limit of %d MiB", MaxFileSize>>20).
			Mend("Split it, or keep large content in a file of its own that the program reads.")
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return nil, notText(path, 0)
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, notText(path, number)
		}
		// HCL would read all that follows a comment as part of it.
		if bytes.IndexByte(line, '\r') >= 0 {
			return nil, diag.Errorf(diag.Pos{File: path, Line: number}, "a line ends in a lone carriage return").
				Mend("Save the file with LF or CRLF line ends.")
		}
	}
	return text, nil
}

func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxFileSize+1))
}

func notText(path string, line int) error {
	return diag.Errorf(diag.Pos{File: path, Line: line}, "the file's encoding is neither UTF-8 nor UTF-16 with a byte order mark").
		Mend("Save it as UTF-8.")
}
