package install

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"

	"golang.org/x/net/html"

	"github.com/corbel-iac/corbel/internal/provider/install/cliconfig"
)

// ModuleWeb makes the requests that fetching a module's package takes, with the
// discovery, credentials and retries that providers have.
type ModuleWeb struct {
	in   *installer
	name string
}

// NewModuleWeb reads the CLI configuration. Events call the package by name. Close it when done.
func NewModuleWeb(name string, options Options) (ModuleWeb, error) {
	env := options.environment()
	settings, err := cliconfig.Load(env)
	return ModuleWeb{&installer{options: options, settings: settings, web: newWeb(options.Transport, env)}, name}, err
}

// Close ends the connections.
func (w ModuleWeb) Close() { w.in.web.close() }

func (w ModuleWeb) event(kind EventKind, detail string) Event {
	return Event{Kind: kind, Module: w.name, Detail: detail}
}

func (w ModuleWeb) client(host string) client {
	return client{w.in.web, reporter{w.in, w}, host, w.in.settings.Token(host)}
}

// Listing is what a registry has of one module.
type Listing struct {
	Versions []string

	client client
	base   *url.URL
}

// List asks a registry for the module at /NAMESPACE/NAME/SYSTEM.
func (w ModuleWeb) List(ctx context.Context, host, path string) (Listing, error) {
	r := registry{w.client(host), w.in.settings.Registry(host, cliconfig.Modules)}
	base, err := r.discover(ctx, cliconfig.Modules)
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{client: r.client, base: base.JoinPath(path)}
	var answer struct {
		Modules []struct{ Versions []struct{ Version string } }
	}
	if _, err = r.client.json(ctx, listing.base.JoinPath("versions"), &answer); errors.Is(err, errNotFound) {
		return Listing{}, fmt.Errorf("%s has no such module", r)
	}
	for _, module := range answer.Modules[:min(1, len(answer.Modules))] {
		for _, listed := range module.Versions {
			listing.Versions = append(listing.Versions, listed.Version)
		}
	}
	return listing, err
}

// Pointer is the source that a server names in place of itself.
type Pointer struct {
	Source string
	// From is the URL that answered.
	From *url.URL
}

// Locate asks where the package of a version is.
func (l Listing) Locate(ctx context.Context, version string) (Pointer, error) {
	return l.client.pointer(ctx, l.base.JoinPath(version, "download"), func(header string, body io.Reader) string {
		var answer struct{ Location string }
		_ = json.NewDecoder(body).Decode(&answer) // There is no body if the header has the answer.
		return cmp.Or(answer.Location, header)
	})
}

// Follow asks a page which source it stands for.
func (w ModuleWeb) Follow(ctx context.Context, page *url.URL) (Pointer, error) {
	query := page.Query()
	query.Set("terraform-get", "1")
	asked := *page
	asked.RawQuery = query.Encode()
	return w.client("").pointer(ctx, &asked, func(header string, body io.Reader) string { return cmp.Or(header, metaSource(body)) })
}

var relative = regexp.MustCompile(`^\.{0,2}/`)

func (c client) pointer(ctx context.Context, address *url.URL, read func(header string, body io.Reader) string) (found Pointer, err error) {
	err = c.get(ctx, address, maxDocumentBytes, func(response *http.Response, body io.Reader) error {
		found = Pointer{read(response.Header.Get("X-Terraform-Get"), body), response.Request.URL}
		return nil
	})
	if err == nil && found.Source == "" {
		return found, fmt.Errorf("%s does not say where the module is: if it is an archive, add ?archive=zip or ?archive=tar.gz", display(address))
	}
	if resolved, invalid := cmp.Or(found.From, address).Parse(found.Source); invalid == nil && relative.MatchString(found.Source) {
		found.Source = resolved.String()
	}
	return found, err
}

func metaSource(page io.Reader) string {
	for tokens := html.NewTokenizer(page); tokens.Next() != html.ErrorToken; {
		if token := tokens.Token(); token.Data == "meta" {
			attributes := map[string]string{}
			for _, attribute := range token.Attr {
				attributes[attribute.Key] = attribute.Val
			}
			if attributes["name"] == "terraform-get" {
				return attributes["content"]
			}
		}
	}
	return ""
}

// Download saves a file of at most limit bytes. It sends no registry's token.
func (w ModuleWeb) Download(ctx context.Context, address *url.URL, path string, limit int64) error {
	return w.client("").download(ctx, address, path, limit)
}
