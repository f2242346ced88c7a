package install

import (
	"archive/zip"
	"io/fs"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
)

// failBeside fails to install acme/box, with one provider installed earlier and a sound new one beside it.
func failBeside(t *testing.T, spoil func(*server)) string {
	s, p := setup(t)
	s.publish("old", "1.0.0")
	p.install("acme/old")
	s.publish("sound", "1.0.0")
	spoil(s)
	message := p.fail("acme/old", "acme/sound", "acme/box ~> 1.0")
	assert.Contains(t, message, "main.go:3: provider acme/box: ")
	return message
}

func TestABadReleaseChangesNothing(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for name, c := range map[string]struct {
		spoil func(*server, published)
		want  string
	}{
		"signed by a stranger": {func(s *server, box published) {
			s.set(box.signature, s.sign(newKey(s.t, packet.Config{}), s.files[box.sums]))
		}, "the signature of the checksum list is not valid"},
		"list changed after signing": {func(s *server, box published) {
			s.set(box.sums, append(s.files[box.sums], '\n'))
		}, "the signature of the checksum list is not valid"},
		"empty signature":   {func(s *server, box published) { s.set(box.signature, nil) }, "signature of the checksum list is not valid"},
		"missing signature": {func(s *server, box published) { s.handle(box.signature, http.NotFound) }, "SHA256SUMS.sig: 404 Not Found"},
		"unreadable key": {func(s *server, box published) {
			s.edit(box.release, func(r object) { r["signing_keys"] = object{"gpg_public_keys": []object{{"ascii_armor": "?"}}} })
		}, "no usable key"},
		"other archive": {func(s *server, box published) {
			s.set(box.archive, packageOf(s.t, "box", "changed"))
		}, "does not match its published checksum"},
		"other archive and checksum": {func(s *server, box published) {
			s.set(box.archive, packageOf(s.t, "box", "changed"))
			s.edit(box.release, func(r object) { r["shasum"] = strings.TrimPrefix(zipHash(s.files[box.archive]), zipScheme) })
		}, "is not in the publisher's checksum list"},
		"no checksum": {func(s *server, box published) {
			s.edit(box.release, func(r object) { delete(r, "shasum") })
		}, "is not in the publisher's checksum list"},
		"no download URL": {func(s *server, box published) {
			s.edit(box.release, func(r object) { delete(r, "download_url") })
		}, "left a URL out of its answer"},
		"cut download": {func(s *server, box published) { s.handle(box.archive, cutOff(s.files[box.archive])) }, "the download was cut off"},
		"huge download": {func(s *server, box published) {
			s.handle(box.archive, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "3000000000") })
		}, "larger than the limit of 2048 MiB"},
		"redirect to HTTP": {func(s *server, box published) {
			s.handle(box.archive, http.RedirectHandler("http://cdn.example/box.zip", http.StatusFound).ServeHTTP)
		}, "redirects from HTTPS to HTTP"},
		"signed URL refused": {func(s *server, box published) {
			s.edit(box.release, func(r object) { r["download_url"] = box.archive + "?signature=s3cret" })
			s.handle(box.archive, status(http.StatusForbidden))
		}, ".zip: 403 Forbidden"},
		"server error": {func(s *server, box published) { s.handle(box.release, status(http.StatusBadGateway)) }, "502 Bad Gateway"},
		"login page":   {func(s *server, box published) { s.set(box.release, []byte("<html>")) }, "did not answer with the JSON of a registry"},
		"old protocol": {func(s *server, box published) {
			s.edit(box.release, func(r object) { r["protocols"] = []string{"4.0"} })
		}, "Corbel speaks 5 and 6"},
		"no network": {func(s *server, _ published) { s.Close() }, "To work offline, name a filesystem mirror with --plugin-dir"},
	} {
		t.Run(name, func(t *testing.T) {
			message := failBeside(t, func(s *server) { c.spoil(s, s.publish("box", "1.0.0")) })
			assert.Contains(t, message, c.want)
			assert.NotContains(t, message, "s3cret")
		})
	}
}

func TestABadArchiveChangesNothing(t *testing.T) {
	named := func(names ...string) []byte {
		return zipOf(t, func(w *zip.Writer) {
			for _, name := range names {
				addFile(t, w, name, "content")
			}
		})
	}
	raw := func(content string, headers ...*zip.FileHeader) []byte {
		return zipOf(t, func(w *zip.Writer) {
			for _, header := range headers {
				header.CompressedSize64 = uint64(len(content))
				file, err := w.CreateRaw(header)
				require.NoError(t, err)
				_, err = file.Write([]byte(content))
				require.NoError(t, err)
			}
		})
	}
	link := &zip.FileHeader{Name: "link"}
	link.SetMode(fs.ModeSymlink | 0o777)
	many := make([]string, maxUnpackedFiles+1)
	for i := range many {
		many[i] = strconv.Itoa(i)
	}
	for name, c := range map[string]struct {
		archive []byte
		want    string
	}{
		"parent path":   {named("../../escaped"), `the path "../../escaped" leads outside the package`},
		"absolute path": {named(filepath.ToSlash(filepath.Join(t.TempDir(), "escaped"))), "leads outside the package"},
		"backslashes":   {named(`..\escaped`), "leads outside the package"},
		"link":          {raw("..", link), "is a link or a device"},
		"too large": {
			raw("", &zip.FileHeader{Name: "a", UncompressedSize64: 3 << 30}, &zip.FileHeader{Name: "b", UncompressedSize64: 3 << 30}),
			"unpacks to more than the limit of 4 GiB",
		},
		"larger than it says": {raw("content", &zip.FileHeader{Name: "a", UncompressedSize64: 1}), "not a valid zip file"},
		"too many files":      {named(many...), "more than the limit of 10000 files"},
		"one name twice":      {named("a", "a"), `it holds "a" twice`},
		"not an archive":      {[]byte("<html>"), "not a valid zip file"},
		"no executable":       {named("terraform-provider-boxer"), "no executable whose name starts with terraform-provider-box"},
	} {
		t.Run(name, func(t *testing.T) {
			message := failBeside(t, func(s *server) { s.publishArchives("box", "1.0.0", map[string][]byte{platform: c.archive}) })
			assert.Contains(t, message, c.want)
			assert.NotContains(t, message, stagePrefix, "that directory is gone")
		})
	}
}

func TestAMissingReleaseChangesNothing(t *testing.T) {
	assert.Contains(t, failBeside(t, func(*server) {}), "Check the spelling of acme/box")

	message := failBeside(t, func(s *server) {
		s.publish("box", "0.9.0")
		s.publish("box", "2.0.0")
	})
	assert.Contains(t, message, `meets "~> 1.0" from the program (main.go:3)`)
	assert.Contains(t, message, "Available: 2.0.0, 0.9.0.")

	message = failBeside(t, func(s *server) { s.publishArchives("box", "1.0.0", map[string][]byte{otherPlatform: nil}) })
	assert.Contains(t, message, "version 1.0.0 has no build for "+platform)
	assert.Contains(t, message, "It has builds for "+otherPlatform)
}

func TestAnUntrustedCertificateIsRefused(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "1.0.0")
	transport := s.transport()
	transport.TLSClientConfig.RootCAs = nil
	p.Transport = transport
	assert.Contains(t, p.fail("acme/box"), "certificate")
	assert.Empty(t, p.said(Retrying))
}

func TestAllProblemsAreReportedAtOnce(t *testing.T) {
	_, p := setup(t)
	message := p.fail("acme/a latest", "acme/b")
	assert.Contains(t, message, `main.go:1: provider acme/a: "latest" is not a version constraint`)
	assert.Contains(t, message, "provider acme/b: not found in the registry")
}

func TestAConflictNamesBothSidesAndNoOther(t *testing.T) {
	s, p := setup(t)
	requirements := need(t, "acme/box")
	requirements[0].Constraints = []program.Constraint{
		{Text: "~> 5.0", Origin: "the bindings in shop/box", Pos: diag.Pos{File: "shop.go", Line: 7}},
		{Text: ">= 1.0", Origin: "a bystander"},
		{Text: "~> 6.1", Origin: "the bindings in lib/box", Pos: diag.Pos{File: "lib.go", Line: 9}},
	}
	_, err := Providers(t.Context(), requirements, p.Options)
	assert.ErrorContains(t, err,
		`no version can meet "~> 5.0" from the bindings in shop/box (shop.go:7) and "~> 6.1" from the bindings in lib/box (lib.go:9)`)
	assert.Empty(t, s.takeRequests())
}

func TestACacheThatCannotBeWrittenIsNamed(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "1.0.0")
	p.setenv("CORBEL_CACHE_DIR", write(t, filepath.Join(p.home, "file"), ""))
	assert.Contains(t, p.fail("acme/box"), "set CORBEL_CACHE_DIR")
}
