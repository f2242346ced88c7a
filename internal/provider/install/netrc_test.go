package install

import (
	"encoding/base64"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDownloadsLogInWithNetrc(t *testing.T) {
	login := "Basic " + base64.StdEncoding.EncodeToString([]byte("ann:s3cret"))
	for name, content := range map[string]string{
		"one line":      "machine firm.example login ann password s3cret",
		"among others":  "# work\nmachine other.example\n  login bob\n  password other\n\nmachine firm.example\n\tlogin ann\n\tpassword s3cret\n",
		"Windows' ways": "\ufeffmachine firm.example\r\nlogin ann\r\npassword s3cret\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			s, p := setup(t)
			box := s.publish("box", "1.0.0")
			for _, path := range []string{box.archive, box.sums, box.signature} {
				s.handle(path, func(w http.ResponseWriter, r *http.Request) {
					if r.Header.Get("Authorization") != login {
						w.WriteHeader(http.StatusUnauthorized)
						return
					}
					_, _ = w.Write(s.files[path])
				})
			}
			path := filepath.Join(p.home, "logins")
			p.setenv("NETRC", path)
			assert.Contains(t, p.fail("firm.example/acme/box"), `"machine firm.example login NAME password SECRET" in `+path)

			write(t, path, "machine firm.example login ann password two words")
			message := p.fail("firm.example/acme/box")
			assert.Contains(t, message, "line 1 is not valid")
			assert.NotContains(t, message, "words")

			write(t, path, content)
			s.takeRequests()
			p.install("firm.example/acme/box")
			assert.Equal(t, []string{""}, s.takeRequests()[box.release], "the API takes a token")
		})
	}
}

func TestALoginDoesNotFollowARedirect(t *testing.T) {
	s, p := setup(t)
	for _, name := range []string{".netrc", "_netrc"} {
		write(t, filepath.Join(p.home, name), "machine firm.example login ann password s3cret\ndefault login bob password other\n")
	}
	p.setenv("USERPROFILE", p.home)
	box := s.publish("box", "1.0.0")
	s.set("/files/moved.zip", s.files[box.archive])
	s.handle(box.archive, http.RedirectHandler("https://cdn.firm.example/files/moved.zip", http.StatusFound).ServeHTTP)
	p.install("firm.example/acme/box")
	requests := s.takeRequests()
	assert.Contains(t, requests[box.archive][0], "Basic ")
	assert.Equal(t, []string{""}, requests["/files/moved.zip"])
}
