package pack

import (
	"archive/zip"
	"bytes"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
	"strings"
)

// File is an entry of an archive.
type File struct {
	// Name is a relative path with slashes.
	Name       string
	Content    []byte
	Executable bool
}

// Zip returns an archive whose bytes depend on the files alone, and not on their order.
// Each is dated 1 January 1980, and has the mode 0644, or 0755 if it is executable.
func Zip(files []File) ([]byte, error) {
	const version, utf8Names, firstDay = 20, 1 << 11, 1<<5 | 1
	files = slices.SortedFunc(slices.Values(files), func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for i, file := range files {
		switch {
		case !fs.ValidPath(file.Name) || file.Name == ".":
			return nil, fmt.Errorf("%q cannot name a file in an archive", file.Name)
		case i > 0 && files[i-1].Name == file.Name:
			return nil, fmt.Errorf("%q is in the archive twice", file.Name)
		}
		packed := deflate(file.Content)
		header := &zip.FileHeader{
			Name: file.Name, Method: zip.Deflate, Flags: utf8Names, CreatorVersion: version, ReaderVersion: version,
			CRC32: crc32.ChecksumIEEE(file.Content), CompressedSize64: uint64(len(packed)), UncompressedSize64: uint64(len(file.Content)),
			ModifiedDate: firstDay, // CreateRaw does not read Modified.
		}
		header.SetMode(0o644)
		if file.Executable {
			header.SetMode(0o755)
		}
		entry, err := w.CreateRaw(header)
		if err == nil {
			_, err = entry.Write(packed)
		}
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}
