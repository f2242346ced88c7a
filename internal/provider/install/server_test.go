package install

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/addrs"
)

const otherPlatform = "plan9_mips"

// server is a provider registry and a network mirror on loopback, for the namespace "acme".
type server struct {
	*httptest.Server
	t   *testing.T
	key *openpgp.Entity
	// signedAt is when the key signs. Zero is now.
	signedAt time.Time

	mu       sync.Mutex
	files    map[string][]byte
	handlers map[string]http.HandlerFunc
	versions map[string][]object
	// token, if set, is demanded by the API.
	token string
	// requests maps each path to the Authorization headers that it was asked for with.
	requests map[string][]string
}

// object is a JSON object.
type object = map[string]any

func newServer(t *testing.T) *server {
	s := &server{
		t: t, key: newKey(t, packet.Config{}), files: map[string][]byte{}, handlers: map[string]http.HandlerFunc{},
		versions: map[string][]object{}, requests: map[string][]string{},
	}
	s.Server = httptest.NewUnstartedServer(s)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	t.Cleanup(s.Close)
	s.put("/.well-known/terraform.json", object{"providers.v1": "/v1/"})
	return s
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path, authorization := r.URL.Path, r.Header.Get("Authorization")
	s.mu.Lock()
	s.requests[path] = append(s.requests[path], authorization)
	content, found := s.files[strings.Replace(path, "/terraform/", "/v1/", 1)]
	handler, token := s.handlers[path], s.token
	s.mu.Unlock()
	isFile := strings.HasPrefix(path, "/files/")
	switch {
	case handler != nil:
		handler(w, r)
	case token != "" && !isFile && authorization != "Bearer "+token:
		w.WriteHeader(http.StatusUnauthorized)
	case !found:
		http.NotFound(w, r)
	default:
		if !isFile {
			w.Header().Set("Content-Type", "application/json")
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}
}

// standIns are settings that put this server in the place of both public registries. Terraform's is under a path of its own.
func (s *server) standIns() string {
	const block = "host %q {\n  services = { \"providers.v1\" = \"%s/%s/\" }\n}\n"
	return fmt.Sprintf(block, addrs.OpenTofuHost, s.URL, "v1") + fmt.Sprintf(block, addrs.TerraformHost, s.URL, "terraform")
}

// transport connects to this server whatever host is asked for, so no test can reach another.
func (s *server) transport() *http.Transport {
	transport := s.Client().Transport.(*http.Transport).Clone()
	transport.TLSClientConfig.ServerName = "example.com"
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if host, _, _ := net.SplitHostPort(address); host == addrs.OpenTofuHost || host == addrs.TerraformHost {
			s.t.Errorf("a request was addressed to %s", host)
		}
		return (&net.Dialer{}).DialContext(ctx, network, s.Listener.Addr().String())
	}
	return transport
}

func (s *server) set(path string, content []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[path] = content
}

func (s *server) put(path string, document object) {
	content, err := json.Marshal(document)
	require.NoError(s.t, err)
	s.set(path, content)
}

func (s *server) edit(path string, change func(object)) {
	var document object
	require.NoError(s.t, json.Unmarshal(s.files[path], &document))
	change(document)
	s.put(path, document)
}

func (s *server) handle(path string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[path] = handler
}

// takeRequests returns the requests since the last call.
func (s *server) takeRequests() map[string][]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = map[string][]string{}
	return requests
}

// published holds the paths of one version's parts, for this platform.
type published struct {
	release, archive, sums, signature string
}

// publish releases a tiny package for this platform and for another.
func (s *server) publish(name, version string) published {
	return s.publishArchives(name, version, map[string][]byte{
		platform: packageOf(s.t, name, version), otherPlatform: packageOf(s.t, name, "another build of "+version),
	})
}

func (s *server) publishArchives(name, version string, archives map[string][]byte) published {
	stem := "/files/terraform-provider-" + name + "_" + version + "_"
	api := "/v1/acme/" + name + "/"
	p := published{
		release: api + version + "/download/" + runtime.GOOS + "/" + runtime.GOARCH,
		archive: stem + platform + ".zip", sums: stem + "SHA256SUMS", signature: stem + "SHA256SUMS.sig",
	}
	var sums []byte
	var platforms []object
	for _, target := range slices.Sorted(maps.Keys(archives)) {
		system, arch, _ := strings.Cut(target, "_")
		path, shasum := stem+target+".zip", fmt.Sprintf("%x", sha256.Sum256(archives[target]))
		filename := strings.TrimPrefix(path, "/files/")
		sums = fmt.Appendf(sums, "%s  %s\n", shasum, filename)
		platforms = append(platforms, object{"os": system, "arch": arch})
		s.set(path, archives[target])
		s.put(api+version+"/download/"+system+"/"+arch, object{
			"protocols": []string{"5.0"}, "os": system, "arch": arch, "filename": filename, "shasum": shasum,
			"download_url": path, "shasums_url": p.sums, "shasums_signature_url": p.signature,
			"signing_keys": object{"gpg_public_keys": []object{{"ascii_armor": armored(s.t, s.key)}}},
		})
	}
	s.set(p.sums, sums)
	s.set(p.signature, s.sign(s.key, sums))
	s.versions[name] = append(s.versions[name], object{"version": version, "protocols": []string{"5.0"}, "platforms": platforms})
	s.put(api+"versions", object{"versions": s.versions[name]})
	return p
}

// mirror offers one version under /mirror/, and returns the path of its archive.
func (s *server) mirror(host, name, version string, archive []byte, hashes ...string) string {
	dir, path := "/mirror/"+host+"/acme/"+name+"/", "/files/mirrored-"+name+".zip"
	s.put(dir+"index.json", object{"versions": object{version: object{}}})
	s.put(dir+version+".json", object{"archives": object{platform: object{"url": "../../../.." + path, "hashes": hashes}}})
	s.set(path, archive)
	return path
}

func (s *server) sign(key *openpgp.Entity, content []byte) []byte {
	settings := &packet.Config{}
	if !s.signedAt.IsZero() {
		settings.Time = func() time.Time { return s.signedAt }
	}
	var signature bytes.Buffer
	require.NoError(s.t, openpgp.DetachSign(&signature, key, bytes.NewReader(content), settings))
	return signature.Bytes()
}

func newKey(t *testing.T, settings packet.Config) *openpgp.Entity {
	if settings.RSABits == 0 {
		settings.Algorithm = packet.PubKeyAlgoEdDSA
	}
	key, err := openpgp.NewEntity("Test key", "", "", &settings)
	require.NoError(t, err)
	return key
}

func armored(t *testing.T, key *openpgp.Entity) string {
	var text strings.Builder
	w, err := armor.Encode(&text, openpgp.PublicKeyType, nil)
	require.NoError(t, err)
	require.NoError(t, key.Serialize(w))
	require.NoError(t, w.Close())
	return text.String()
}

// packageOf is an archive whose executable holds the content.
func packageOf(t *testing.T, name, content string) []byte {
	return zipOf(t, func(w *zip.Writer) {
		addFile(t, w, executablePrefix+name+"_v1", content)
		addFile(t, w, "LICENSE", "free")
	})
}

func zipOf(t *testing.T, fill func(*zip.Writer)) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	fill(w)
	require.NoError(t, w.Close())
	return archive.Bytes()
}

func addFile(t *testing.T, w *zip.Writer, name, content string) {
	header := &zip.FileHeader{Name: name}
	if strings.HasPrefix(name, executablePrefix) {
		header.SetMode(0o755)
	}
	file, err := w.CreateHeader(header)
	require.NoError(t, err)
	_, err = io.WriteString(file, content)
	require.NoError(t, err)
}

func zipHash(archive []byte) string { return fmt.Sprintf("zh:%x", sha256.Sum256(archive)) }
