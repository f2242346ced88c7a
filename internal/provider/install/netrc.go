package install

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/bgentry/go-netrc/netrc"
)

// logins is a transport that adds what the user's .netrc holds for a request's host. Each redirect is
// looked up anew. The "default" entry is not used, since a registry could name any host to collect it.
type logins struct {
	next http.RoundTripper
	path string
	read func() (*netrc.Netrc, error)
}

func newLogins(next http.RoundTripper, env map[string]string) logins {
	home, name := env["HOME"], ".netrc"
	if runtime.GOOS == "windows" {
		home, name = env["USERPROFILE"], "_netrc"
	}
	path := cmp.Or(env["NETRC"], filepath.Join(cmp.Or(home, "~"), name))
	return logins{next, path, sync.OnceValues(func() (*netrc.Netrc, error) {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		file, err := netrc.Parse(strings.NewReader(strings.TrimPrefix(string(content), "\ufeff")))
		if mistake, ok := errors.AsType[*netrc.Error](err); ok {
			// Its own text quotes the word, which may be part of a password.
			return nil, fmt.Errorf("line %d is not valid", mistake.LineNum)
		}
		return file, err
	})}
}

func (l logins) RoundTrip(request *http.Request) (*http.Response, error) {
	// A file that cannot be read matters only to a server that then refuses, and advice tells of it.
	if file, err := l.read(); err == nil && request.URL.Scheme == "https" && request.Header.Get("Authorization") == "" {
		for _, name := range []string{request.URL.Host, request.URL.Hostname()} {
			if machine := file.FindMachine(name); machine != nil && !machine.IsDefault() {
				request = request.Clone(request.Context())
				request.SetBasicAuth(machine.Login, machine.Password)
				break
			}
		}
	}
	return l.next.RoundTrip(request)
}

// advice is for a download that a host has refused.
func (l logins) advice(host string) string {
	if _, err := l.read(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Sprintf("No login was sent, because %s cannot be read: %v", l.path, err)
	}
	return fmt.Sprintf(`If it needs a login, put "machine %s login NAME password SECRET" in %s. It is sent over HTTPS only.`, host, l.path)
}
