package modules

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/corbel-iac/corbel/internal/addrs"
)

// Kind tells how a package is fetched.
type Kind uint8

// The kinds of source.
const (
	Registry Kind = iota + 1
	Git
	// Web is an archive, or a page that names the real source.
	Web
)

// Source is where a package comes from, and which of its directories is meant.
type Source struct {
	Kind Kind
	// URL has the query. A registry's has the host, and the path /NAMESPACE/NAME/SYSTEM.
	URL *url.URL
	// Subdir is "." for the top.
	Subdir string
}

// IsLocal reports whether a source is a path, which is used in place.
func IsLocal(source string) bool {
	source = strings.ReplaceAll(source, `\`, "/")
	return source == "." || source == ".." || strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}

var (
	forced  = regexp.MustCompile(`^([A-Za-z0-9]+)::(.+)$`)
	scpLike = regexp.MustCompile(`^([\w.][\w.-]*@[^:/]+):/?(.+)$`)
	hosted  = regexp.MustCompile(`^((?:github\.com|bitbucket\.org)/[^/]+/[^/]+?)(?:\.git)?(?:/(.*))?$`)
)

// ParseSource reads any source but a local one.
func ParseSource(text string) (Source, error) {
	if address, err := tfaddr.ParseModuleSource(text); err == nil && !strings.Contains(text, "::") {
		host := address.Package.Host.String()
		if rest, _, _ := strings.Cut(text, "//"); strings.Count(rest, "/") == 2 {
			host = addrs.OpenTofuHost
		}
		return Source{Kind: Registry, URL: &url.URL{Host: host, Path: "/" + address.Package.ForRegistryProtocol()}}.Within(address.Subdir)
	}
	getter, rest := "", text
	if match := forced.FindStringSubmatch(text); match != nil {
		getter, rest = match[1], match[2]
	}
	rest, query, _ := strings.Cut(rest, "?")
	rest, subdir := cutSubdir(rest)
	if match := hosted.FindStringSubmatch(rest); match != nil {
		getter, rest, subdir = "git", "https://"+match[1]+".git", path.Join(match[2], subdir)
	} else if match := scpLike.FindStringSubmatch(rest); match != nil && !strings.Contains(rest, "://") {
		getter, rest = cmp.Or(getter, "git"), "ssh://"+match[1]+"/"+match[2]
	}
	address, err := url.Parse(rest)
	if err != nil || address.Scheme == "" || strings.HasPrefix(address.Host, "-") {
		return Source{}, errors.New("the module's source is not a path that starts with ./ or ../, a registry address such as NAMESPACE/NAME/aws, or a URL")
	}
	address.RawQuery = query
	switch kind := cmp.Or(getter, address.Scheme); kind {
	case "git":
		return Source{Kind: Git, URL: address}.Within(subdir)
	case "http", "https":
		return Source{Kind: Web, URL: address}.Within(subdir)
	default:
		return Source{}, fmt.Errorf("modules cannot be fetched with %s: use a local path, a registry, git, or an archive over HTTPS", kind)
	}
}

// cutSubdir splits at the first double slash that is not the scheme's.
func cutSubdir(text string) (before, subdir string) {
	start := 0
	if i := strings.Index(text, "://"); i >= 0 {
		start = i + len("://")
	}
	before, subdir, _ = strings.Cut(text[start:], "//")
	return text[:start] + before, subdir
}

// Within returns the source of a directory below this one.
func (s Source) Within(subdir string) (Source, error) {
	if s.Subdir = path.Join(cmp.Or(s.Subdir, "."), subdir); !fs.ValidPath(s.Subdir) {
		return Source{}, fmt.Errorf("the path %q leads outside the package", subdir)
	}
	return s, nil
}

// credential matches the names of a query that may hold one.
var credential = regexp.MustCompile(`(?i)token|(ssh|api|access)_?key|secret|pass|auth|credential|^sig|^x-(amz|goog)-`)

// Public returns the source without credentials, for files and messages.
func (s Source) Public() Source {
	s.URL = new(*s.URL)
	if s.URL.Scheme != "ssh" {
		s.URL.User = nil
	}
	s.URL.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(s.URL.RawQuery, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return credential.MatchString(name)
	}), "&")
	return s
}

// Package spells the public source without its directory. It is the same for both public registries.
func (s Source) Package() string {
	s.Subdir = "."
	return s.Short()
}

// Short spells the public source as people do, without the host of a public registry.
func (s Source) Short() string {
	text := s.Public().String()
	if s.Kind == Registry && (addrs.Source{Host: s.URL.Host}).Public() {
		return text[len(s.URL.Host)+1:]
	}
	return text
}

// String is the spelling that OpenTofu records. It may hold credentials.
func (s Source) String() string {
	bare := *s.URL
	bare.RawQuery = ""
	text := strings.TrimPrefix(bare.String(), "//")
	if s.Kind == Git {
		text = "git::" + text
	}
	if s.Subdir != "." {
		text += "//" + s.Subdir
	}
	if s.URL.RawQuery != "" {
		text += "?" + s.URL.RawQuery
	}
	return text
}
