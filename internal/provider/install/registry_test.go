package install

import (
	"context"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/addrs"
)

func TestInstallsTheNewestAllowedVersion(t *testing.T) {
	s, p := setup(t)
	for _, version := range []string{"4.9.0", "5.2.0", "5.10.0", "5.11.0-beta1", "6.0.0"} {
		s.publish("box", version)
	}
	box := p.install("acme/box ~> 5.0")

	assert.Equal(t, addrs.Source{Host: addrs.OpenTofuHost, Namespace: "acme", Type: "box"}, box.Source)
	assert.Equal(t, "5.10.0", box.Version)
	assert.Equal(t, "5.10.0", read(t, box.Executable))
	assert.True(t, strings.HasPrefix(box.Executable, p.cache))
	assert.Contains(t, p.said(Installed), "acme/box 5.10.0 (signed by key "+s.key.PrimaryKey.KeyIdString())
	assert.Contains(t, p.said(Received), "0.0 of 0.0 MB")

	lock := p.locks()[box.Source]
	assert.Equal(t, "~> 5.0", lock.Constraints)
	assert.ElementsMatch(t, lock.Hashes,
		[]string{box.Hash, zipHash(packageOf(t, "box", "5.10.0")), zipHash(packageOf(t, "box", "another build of 5.10.0"))})

	assert.Equal(t, "5.11.0-beta1", newProject(t, s).install("acme/box 5.11.0-beta1").Version)
}

func TestNewestIgnoresTheLockFile(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "1.0.0")
	p.install("acme/box")
	before := read(t, p.lockPath())
	s.publish("box", "2.0.0")
	box, err := Newest(t.Context(), need(t, "acme/box")[0].Source, "", p.Options)
	require.NoError(t, err)
	assert.Equal(t, "2.0.0", read(t, box.Executable))
	assert.Equal(t, before, read(t, p.lockPath()))
}

func TestTheTokenGoesToTheAPIAlone(t *testing.T) {
	for name, give := range map[string]func(*project){
		"variable": func(p *project) { p.setenv("TF_TOKEN_my__firm_example", "s3cret") },
		"block":    func(p *project) { p.configure(`credentials "My-Firm.example" { token = "s3cret" }`) },
		"login": func(p *project) {
			for _, dir := range []string{".terraform.d", "terraform.d"} {
				write(p.t, filepath.Join(p.home, dir, "credentials.tfrc.json"), `{"credentials": {"my-firm.example": {"token": "s3cret"}}}`)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, p := setup(t)
			s.token = "s3cret"
			box := s.publish("box", "1.0.0")
			assert.Contains(t, p.fail("my-firm.example/acme/box"), "Put a valid token in TF_TOKEN_my__firm_example")

			give(p)
			p.install("my-firm.example/acme/box")
			requests := s.takeRequests()
			assert.Equal(t, []string{"Bearer s3cret"}, requests[box.release])
			for _, path := range []string{box.archive, box.sums, box.signature} {
				assert.Equal(t, []string{""}, requests[path])
			}
			assert.NotContains(t, p.fail("other.example/acme/box"), "s3cret")
			assert.Equal(t, map[string][]string{"/.well-known/terraform.json": {""}}, s.takeRequests())
		})
	}
}

func TestARedirectMovesRelativeURLsAndDropsTheToken(t *testing.T) {
	s, p := setup(t)
	p.setenv("TF_TOKEN_firm_example", "s3cret")
	box := s.publish("box", "1.0.0")
	s.edit(box.release, func(release object) { release["download_url"] = filepath.Base(box.archive) })
	s.set("/files/release.json", s.files[box.release])
	s.handle(box.release, http.RedirectHandler("https://cdn.firm.example/files/release.json", http.StatusFound).ServeHTTP)
	p.install("firm.example/acme/box")
	assert.Equal(t, []string{""}, s.takeRequests()["/files/release.json"])
}

func TestAHostBlockReplacesDiscovery(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "1.0.0")
	s.handle("/.well-known/terraform.json", http.NotFound)
	assert.Contains(t, p.fail("firm.example/acme/box"), "firm.example is not a provider registry")
	p.configure(`host "firm.example" { services = { "providers.v1" = "https://api.firm.example/v1/" } }`)
	p.install("firm.example/acme/box")
}

func TestAnExpiredKeyWarns(t *testing.T) {
	s, p := setup(t)
	s.signedAt = time.Now().AddDate(-1, 0, 0)
	s.key = newKey(t, packet.Config{Time: func() time.Time { return s.signedAt }, KeyLifetimeSecs: 3600})
	box := s.publish("box", "1.0.0")
	p.install("acme/box")
	assert.Contains(t, p.said(Warning), "has expired")

	s.set(box.sums, append(s.files[box.sums], '\n'))
	assert.Contains(t, newProject(t, s).fail("acme/box"), "signature of the checksum list is not valid")
}

func TestOnlyOpenTofusRegistryMayLackAKey(t *testing.T) {
	s, p := setup(t)
	s.edit(s.publish("box", "1.0.0").release, func(release object) { delete(release, "signing_keys") })
	assert.Contains(t, p.fail("firm.example/acme/box"), "no usable key")
	p.install("acme/box")
	assert.Contains(t, p.said(Warning), "only its checksum was verified")
}

func TestTheRegistrysWarningsArePlainText(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "1.0.0")
	s.edit("/v1/acme/box/versions", func(listing object) { listing["warnings"] = []string{"archived\x1b[2J"} })
	p.install("acme/box")
	assert.Contains(t, p.said(Warning), `archived\x1b[2J`)
}

func cutOff(archive []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(archive)))
		_, _ = w.Write(archive[:len(archive)/2])
	}
}

func TestADownloadIsTriedAgain(t *testing.T) {
	s, p := setup(t)
	path := s.publish("box", "1.0.0").archive
	archive := s.files[path]
	var attempts atomic.Int32
	s.handle(path, func(w http.ResponseWriter, r *http.Request) {
		switch attempts.Add(1) {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 2:
			cutOff(archive)(w, r)
		default:
			_, _ = w.Write(archive)
		}
	})
	assert.Equal(t, "1.0.0", read(t, p.install("acme/box").Executable))
	assert.Regexp(t, `503 Service Unavailable\n.*the download was cut off$`, p.said(Retrying))
}

func TestAStalledDownloadEnds(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "1.0.0")
	s.handle("/v1/acme/box/versions", func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	defer func(usual time.Duration) { stallTimeout = usual }(stallTimeout)
	stallTimeout = 20 * time.Millisecond
	assert.Contains(t, p.fail("acme/box"), "nothing arrived for 20ms")
}

func TestDownloadsRunTogether(t *testing.T) {
	s, p := setup(t)
	var arrived sync.WaitGroup
	for _, name := range []string{"a", "b", "c"} {
		arrived.Add(1)
		path := s.publish(name, "1.0.0").archive
		archive := s.files[path]
		s.handle(path, func(w http.ResponseWriter, _ *http.Request) {
			arrived.Done()
			arrived.Wait() // One download at a time would hang here.
			_, _ = w.Write(archive)
		})
	}
	p.install("acme/a", "acme/b", "acme/c")
	assert.Len(t, p.locks(), 3)
}

func TestAnInterruptLeavesNothing(t *testing.T) {
	s, p := setup(t)
	ctx, interrupt := context.WithCancel(t.Context())
	s.handle(s.publish("box", "1.0.0").archive, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte("PK"))
		w.(http.Flusher).Flush()
		interrupt()
		<-r.Context().Done()
	})
	before := p.snapshot()
	_, err := Providers(ctx, need(t, "acme/box"), p.Options)
	assert.ErrorContains(t, err, "interrupted")
	assert.Equal(t, before, p.snapshot())
}
