package fetch

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"crypto"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ulikunitz/xz"

	"github.com/corbel-iac/corbel/internal/modules"
	"github.com/corbel-iac/corbel/internal/provider/install"
)

var formats = []string{"zip", "tar", "tar.gz", "tgz", "tar.bz2", "tbz2", "tar.xz", "txz"}

// archiveFormat is empty for a URL that does not name an archive.
func archiveFormat(address *url.URL) string {
	if stated := address.Query().Get("archive"); stated != "" {
		return stated
	}
	if i := slices.IndexFunc(formats, func(format string) bool { return strings.HasSuffix(address.Path, "."+format) }); i >= 0 {
		return formats[i]
	}
	return ""
}

// getArchive downloads an archive, and unpacks it in an empty directory.
func getArchive(ctx context.Context, web install.ModuleWeb, address *url.URL, dir string) error {
	format, asked, archive := archiveFormat(address), *address, dir+".archive"
	if !slices.Contains(formats, format) {
		return fmt.Errorf("%q is not among the kinds of archive: %s", format, strings.Join(formats, ", "))
	}
	// The rest of the query may be signed, so it keeps its spelling.
	asked.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(asked.RawQuery, "&"), func(pair string) bool {
		return strings.HasPrefix(pair, "archive=") || strings.HasPrefix(pair, "checksum=")
	}), "&")
	if err := web.Download(ctx, &asked, archive, modules.MaxBytes); err != nil {
		return err
	}
	if err := checkStated(archive, address.Query().Get("checksum")); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	u := unpacker{ctx: ctx, root: root}
	if format == "zip" {
		err = u.zip(archive)
	} else {
		err = u.tar(archive, format)
	}
	if err != nil {
		return fmt.Errorf("the archive was refused: %w", err)
	}
	return nil
}

// checkStated checks the ?checksum=KIND:HEX that a source may have.
func checkStated(archive, stated string) error {
	if stated == "" {
		return nil
	}
	kind, want, _ := strings.Cut(stated, ":")
	hash, ok := map[string]crypto.Hash{"sha256": crypto.SHA256, "sha512": crypto.SHA512}[kind]
	if !ok {
		return errors.New(`the checksum in the source must start with "sha256:" or "sha512:"`)
	}
	content, err := os.ReadFile(archive)
	if err != nil {
		return err
	}
	sum := hash.New()
	sum.Write(content)
	if got := hex.EncodeToString(sum.Sum(nil)); !strings.EqualFold(got, want) {
		return fmt.Errorf("the archive's checksum is %s:%s, not the one in the source", kind, got)
	}
	return nil
}

// unpacker can trust stated sizes: both readers fail an entry that outgrows its own.
type unpacker struct {
	ctx    context.Context
	root   *os.Root
	budget modules.Budget
}

func (u *unpacker) zip(file string) error {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return err
	}
	defer archive.Close()
	for _, entry := range archive.File {
		content, err := entry.Open()
		if err != nil {
			return err
		}
		// Some Windows tools write backslashes.
		if err := errors.Join(u.add(strings.ReplaceAll(entry.Name, `\`, "/"), entry.FileInfo(), content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) tar(file, format string) error {
	packed, err := os.Open(file)
	if err != nil {
		return err
	}
	defer packed.Close()
	var stream io.Reader = bufio.NewReader(packed)
	switch format {
	case "tar.gz", "tgz":
		stream, err = gzip.NewReader(stream)
	case "tar.bz2", "tbz2":
		stream = bzip2.NewReader(stream)
	case "tar.xz", "txz":
		stream, err = xz.NewReader(stream)
	}
	for archive := tar.NewReader(stream); err == nil; {
		var entry *tar.Header
		switch entry, err = archive.Next(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case entry.Typeflag == tar.TypeXGlobalHeader:
			err = u.budget.Spend(0)
		case entry.Typeflag == tar.TypeLink:
			err = cmp.Or(u.budget.Spend(0), u.root.Link(entry.Linkname, entry.Name))
		case entry.Typeflag == tar.TypeSymlink:
			err = u.add(entry.Name, entry.FileInfo(), strings.NewReader(entry.Linkname))
		default:
			err = u.add(entry.Name, entry.FileInfo(), archive)
		}
	}
	return err
}

// add unpacks an entry. A link's content is its target, which modules.ReadTree checks.
func (u *unpacker) add(name string, info fs.FileInfo, content io.Reader) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the path %q leads outside the package", name)
	}
	if err := cmp.Or(u.ctx.Err(), u.budget.Spend(info.Size())); err != nil || info.IsDir() {
		return err
	}
	data, err := io.ReadAll(content)
	if err == nil {
		err = u.root.MkdirAll(path.Dir(name), 0o755)
	}
	switch mode := info.Mode(); {
	case err != nil:
		return err
	case mode.Type() == fs.ModeSymlink:
		return u.root.Symlink(string(data), name)
	case mode.IsRegular():
		return u.root.WriteFile(name, data, 0o644|mode&0o111)
	default:
		return fmt.Errorf("%q is a device, not a file", name)
	}
}
