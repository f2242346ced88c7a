package install

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/dirhash"
)

const (
	maxUnpackedBytes = 4 << 30
	maxUnpackedFiles = 10_000
)

// unpackedTime is the modification time of unpacked files, so that any later write shows.
var unpackedTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func hashArchive(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%s%x", zipScheme, sum.Sum(nil)), err
}

// unpack extracts a zip file into the new directory dir.
func unpack(ctx context.Context, path, dir string) (pkg, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return pkg{}, err
	}
	defer archive.Close()
	if err := checkEntries(archive.File); err != nil {
		return pkg{}, err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return pkg{}, err
	}
	for _, entry := range archive.File {
		if err := errors.Join(ctx.Err(), extract(entry, dir)); err != nil {
			return pkg{}, err
		}
	}
	p := pkg{dir: dir, staged: true}
	if p.h1, err = dirhash.HashDir(dir, "", dirhash.Hash1); err != nil {
		return pkg{}, err
	}
	// Hashing the zip file itself, as mirrors do, also counts its directories.
	if slices.ContainsFunc(archive.File, func(entry *zip.File) bool { return entry.Mode().IsDir() }) {
		packed, err := dirhash.HashZip(path, dirhash.Hash1)
		if err != nil {
			return pkg{}, err
		}
		p.aliases = []string{packed}
	}
	return p, nil
}

// checkEntries can trust the stated sizes: archive/zip fails an entry that outgrows its own.
func checkEntries(entries []*zip.File) error {
	if len(entries) > maxUnpackedFiles {
		return fmt.Errorf("it holds more than the limit of %d files", maxUnpackedFiles)
	}
	room, seen := uint64(maxUnpackedBytes), map[string]bool{}
	for _, entry := range entries {
		switch {
		case !filepath.IsLocal(entry.Name) || strings.ContainsAny(entry.Name, "\\\n"):
			return fmt.Errorf("the path %q leads outside the package", entry.Name)
		case entry.Mode().Type()&^fs.ModeDir != 0:
			return fmt.Errorf("%q is a link or a device, not a file", entry.Name)
		case seen[entry.Name] && !entry.Mode().IsDir():
			return fmt.Errorf("it holds %q twice", entry.Name)
		case entry.UncompressedSize64 > room:
			return fmt.Errorf("it unpacks to more than the limit of %d GiB", maxUnpackedBytes>>30)
		}
		room, seen[entry.Name] = room-entry.UncompressedSize64, true
	}
	return nil
}

func extract(entry *zip.File, dir string) error {
	if entry.Mode().IsDir() {
		return nil
	}
	path := filepath.Join(dir, entry.Name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	mode := fs.FileMode(0o644)
	// Archives made on Windows have no modes.
	if entry.Mode()&0o111 != 0 || strings.HasPrefix(entry.Name, executablePrefix) {
		mode = 0o755
	}
	if err := writeSynced(path, mode, content); err != nil {
		return err
	}
	return os.Chtimes(path, unpackedTime, unpackedTime)
}

// writeSynced flushes the new file, so that a remembered hash still holds after a power cut.
func writeSynced(path string, mode fs.FileMode, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}
