package fetch_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/modules"
	"github.com/corbel-iac/corbel/internal/modules/fetch"
	"github.com/corbel-iac/corbel/internal/provider/install"
	"github.com/corbel-iac/corbel/internal/testing/modulehost"
)

const net = modulehost.Name + "/acme/net/null"

func saying(text string) modulehost.Files { return modulehost.Files{"main.tf": text} }

func web(t *testing.T, h *modulehost.Host, environ ...string) install.Options {
	return install.Options{Dir: t.TempDir(), Transport: h.Client().Transport, Environ: append(environ,
		"PATH="+os.Getenv("PATH"), "HOME="+t.TempDir(), "TF_CLI_CONFIG_FILE="+h.ConfigFile())}
}

// mainOf returns the text of the main.tf that a call leads to.
func mainOf(locator modules.Locator, source, version string) (string, error) {
	pkg, err := locator.Locate(modules.Call{Key: "net", Source: source, Version: version})
	if err != nil {
		return "", err
	}
	text, err := fs.ReadFile(pkg.Files, path.Join(pkg.Subdir, "main.tf"))
	return string(text), err
}

func get(t *testing.T, options install.Options, source, version string) (string, error) {
	fetcher := fetch.New(t.Context(), fetch.Options{Web: options})
	defer fetcher.Close()
	return mainOf(fetcher, source, version)
}

// tarball gives each regular file the content "text". One that is stated to be larger is cut off.
func tarball(t *testing.T, entries ...tar.Header) []byte {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	w := tar.NewWriter(compressor)
	for _, entry := range entries {
		if entry.Typeflag == 0 && entry.Size == 0 {
			entry.Size = int64(len("text"))
		}
		require.NoError(t, w.WriteHeader(&entry))
		_, _ = w.Write([]byte("text")) // Links and devices take none.
	}
	require.NoError(t, compressor.Close())
	return packed.Bytes()
}

func link(name, target string) tar.Header {
	return tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
}

func TestEachKindOfSource(t *testing.T) {
	h := modulehost.Start(t)
	repository, first := h.Commit("net", "v1", modulehost.Files{"main.tf": "first", "a/main.tf": "below"})
	h.Commit("net", "v2", saying("second"))
	h.Publish("acme/net/null", "1.0.0", saying("one"))
	h.List("acme/net/null", "1.1.0", repository+"?ref=v1")
	h.List("acme/net/null", "2.0.0", "")
	wrapped := h.Put("/tarball", tarball(t, tar.Header{Name: "net-1234/real.tf"}, link("net-1234/main.tf", "real.tf")))
	h.Put("/v1/acme/net/null/2.0.0/download", fmt.Appendf(nil, `{"location": "%s//*?archive=tar.gz"}`, wrapped))
	page := h.Put("/page", []byte(`<html><meta content="./net.zip" name="terraform-get">`))

	for _, c := range []struct{ source, version, want string }{
		{net, "1.0.0", "one"},
		{net + "//a", "~> 1.0", "below"},
		{net, "", "text"},
		{repository, "", "second"},
		{repository + "?ref=main&depth=1", "", "second"},
		{repository + "?ref=v1", "", "first"},
		{repository + "//a?ref=" + first, "", "below"},
		{repository + "?ref=" + first[:8], "", "first"},
		{h.Zip("/net.zip", saying("zipped")), "", "zipped"},
		{page, "", "zipped"},
	} {
		got, err := get(t, web(t, h), c.source, c.version)
		require.NoError(t, err, c.source)
		assert.Equal(t, c.want, got, c.source)
	}
}

func TestWhatIsRefused(t *testing.T) {
	h := modulehost.Start(t)
	repository, _ := h.Commit("net", "v1", saying("first"))
	h.Publish("acme/net/null", "1.0.0", saying("one"))
	h.List("acme/local/null", "1.0.0", "git::file://"+t.TempDir())
	archives := 0
	archive := func(entries ...tar.Header) string {
		archives++
		return h.Put(fmt.Sprintf("/%d.tgz", archives), tarball(t, entries...))
	}
	crowd := make([]tar.Header, modules.MaxEntries+1)
	for i := range crowd {
		crowd[i] = tar.Header{Name: "a", Typeflag: tar.TypeDir}
	}
	huge := h.Handle("/huge.zip", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(modules.MaxBytes+1))
	})
	outside := t.TempDir()

	for _, c := range []struct{ source, version, want string }{
		{net, "> 1.0", `no version matches "> 1.0"; the newest release is 1.0.0`},
		{net + "//b", "", `it has no directory "b"`},
		{modulehost.Name + "/acme/other/null", "", "has no such module"},
		{modulehost.Name + "/acme/local/null", "", "which is not a remote repository or archive"},
		{repository, "1.0.0", "only a module from a registry takes a version"},
		{repository + "?ref=v9", "", `it has no branch, tag or commit "v9"`},
		{repository + "?ref=--upload-pack=x", "", "is not a branch, a tag or a commit"},
		{huge, "", "larger than the limit of 256 MiB"},
		{archive(tar.Header{Name: "big", Size: modules.MaxBytes + 1}), "", "unpacks to more than the limit of 256 MiB"},
		{archive(crowd...), "", "more than the limit of 20000 files"},
		{archive(tar.Header{Name: "../main.tf"}), "", `the path "../main.tf" leads outside the package`},
		{archive(link("main.tf", outside)), "", `the link "main.tf" leads outside the package`},
		{archive(link("a", outside), tar.Header{Name: "a/main.tf"}), "", "the archive was refused"},
		{archive(link("a", ".")), "", "or in a circle"},
		{archive(tar.Header{Name: "main.tf", Typeflag: tar.TypeFifo}), "", "is a device"},
		{archive(tar.Header{Name: "main.tf"}) + "?checksum=sha256:00", "", "not the one in the source"},
		{h.Put("/page.zip", []byte("<html>")), "", "not a valid zip file"},
		{h.Put("/page", []byte("<html>")), "", "does not say where the module is"},
	} {
		_, err := get(t, web(t, h), c.source, c.version)
		assert.ErrorContains(t, err, c.want, c.source)
	}
	written, _ := os.ReadDir(outside)
	assert.Empty(t, written)
}

func TestTheTokenGoesToTheRegistryAlone(t *testing.T) {
	h := modulehost.StartTLS(t)
	h.Publish("acme/net/null", "1.0.0", saying("one"))
	h.List("acme/plain/null", "1.0.0", strings.Replace(h.URL, "https", "http", 1)+"/net.zip")
	host := strings.TrimPrefix(h.URL, "https://")
	options := web(t, h, "TF_TOKEN_"+host+"=sesame")
	_, err := get(t, options, host+"/acme/net/null", "")
	require.NoError(t, err)
	sent := map[string]string{}
	for _, request := range h.Requests() {
		sent[path.Base(request.URL.Path)] = request.Header.Get("Authorization")
	}
	const bearer = "Bearer sesame"
	assert.Equal(t, map[string]string{"terraform.json": bearer, "versions": bearer, "download": bearer, "1.0.0.zip": ""}, sent)

	_, err = get(t, options, host+"/acme/plain/null", "")
	assert.ErrorContains(t, err, "which is not encrypted")
}

func TestGitLeavesTheUsersRepositoryAndPasswordAlone(t *testing.T) {
	h := modulehost.Start(t)
	repository, _ := h.Commit("net", "v1", saying("first"))
	own := t.TempDir()
	_, err := get(t, web(t, h, "GIT_DIR="+own), repository, "")
	require.NoError(t, err)
	written, _ := os.ReadDir(own)
	assert.Empty(t, written)

	_, err = get(t, web(t, h), strings.Replace(h.URL, "http://", "git::http://me:hunter2@", 1)+"/git/missing", "")
	require.ErrorContains(t, err, "git fetch failed")
	assert.NotContains(t, err.Error(), "hunter2")
}
