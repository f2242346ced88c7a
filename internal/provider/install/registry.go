package install

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider/install/cliconfig"
	"github.com/corbel-iac/corbel/internal/provider/install/constraint"
)

// registry speaks the provider registry protocol with its client's host.
type registry struct {
	client client
	// service replaces discovery if it is not empty.
	service string
}

func (r registry) String() string { return "the registry " + r.client.host }

// discover finds the base URL of a service, such as cliconfig.Providers.
func (r registry) discover(ctx context.Context, service string) (*url.URL, error) {
	document, location := &url.URL{Scheme: "https", Host: r.client.host, Path: "/.well-known/terraform.json"}, r.service
	if location == "" {
		var services map[string]any
		if final, err := r.client.json(ctx, document, &services); err == nil {
			document = final
		} else if !errors.Is(err, errNotFound) {
			return nil, err
		}
		location, _ = services[service].(string)
	}
	base, err := document.Parse(location)
	if err != nil || location == "" {
		return nil, fmt.Errorf("%s is not a %s registry: check the host in the %[2]s's source", r.client.host, strings.TrimSuffix(service, "s.v1"))
	}
	return base, nil
}

type listedVersion struct {
	Version   string   `json:"version"`
	Protocols []string `json:"protocols"`
	Platforms []struct {
		OS   string `json:"os"`
		Arch string `json:"arch"`
	} `json:"platforms"`
}

func (r registry) offers(ctx context.Context, source addrs.Source) ([]offer, error) {
	base, err := r.discover(ctx, cliconfig.Providers)
	if err != nil {
		return nil, err
	}
	base = base.JoinPath(source.Namespace, source.Type)
	var listing struct {
		Versions []listedVersion `json:"versions"`
		Warnings []string        `json:"warnings"`
	}
	if _, err = r.client.json(ctx, base.JoinPath("versions"), &listing); errors.Is(err, errNotFound) {
		return nil, nil
	}
	for _, warning := range listing.Warnings {
		r.client.say(Warning, "the registry says "+strconv.Quote(warning))
	}
	var offers []offer
	for _, listed := range listing.Versions {
		if v, err := constraint.ParseVersion(listed.Version); err == nil {
			offers = append(offers, offer{
				source: source, version: v, unusable: checkProtocols(v, listed.Protocols), fromRegistry: true,
				locate: func(ctx context.Context) (origin, error) { return r.locate(ctx, base, v, listed) },
			})
		}
	}
	return offers, err
}

func checkProtocols(v *version.Version, protocols []string) error {
	if len(protocols) == 0 || slices.ContainsFunc(protocols, func(protocol string) bool {
		major, _, _ := strings.Cut(protocol, ".")
		return major == "5" || major == "6"
	}) {
		return nil
	}
	return fmt.Errorf("version %s speaks plugin protocols %q, and Corbel speaks 5 and 6: require another version", v, protocols)
}

// release describes one version for one platform.
type release struct {
	Protocols    []string `json:"protocols"`
	Filename     string   `json:"filename"`
	Shasum       string   `json:"shasum"`
	DownloadURL  string   `json:"download_url"`
	ShasumsURL   string   `json:"shasums_url"`
	SignatureURL string   `json:"shasums_signature_url"`
	SigningKeys  struct {
		Keys []signingKey `json:"gpg_public_keys"`
	} `json:"signing_keys"`
}

func (r registry) locate(ctx context.Context, base *url.URL, v *version.Version, listed listedVersion) (origin, error) {
	var rel release
	final, err := r.client.json(ctx, base.JoinPath(listed.Version, "download", runtime.GOOS, runtime.GOARCH), &rel)
	if errors.Is(err, errNotFound) {
		var others []string
		for _, p := range listed.Platforms {
			others = append(others, p.OS+"_"+p.Arch)
		}
		return origin{}, noBuild(v, r, others)
	}
	if err == nil {
		err = checkProtocols(v, rel.Protocols)
	}
	if err != nil {
		return origin{}, err
	}
	found := origin{published: []string{zipScheme + strings.ToLower(rel.Shasum)}}
	if found.url, err = r.resolve(final, rel.DownloadURL); err != nil {
		return origin{}, err
	}
	found.vouched, found.trust, err = r.authenticate(ctx, final, rel)
	return found, err
}

// authenticate checks that the release's checksum is in a list that its publisher signed.
func (r registry) authenticate(ctx context.Context, base *url.URL, rel release) (vouched []string, trust string, err error) {
	list, err := r.read(ctx, base, rel.ShasumsURL)
	if err != nil {
		return nil, "", err
	}
	// Many authors have given OpenTofu's registry no key. No other registry may leave it out.
	if len(rel.SigningKeys.Keys) == 0 && r.client.host == addrs.OpenTofuHost {
		r.client.say(Warning, "the registry has no signing key for this provider, so only its checksum was verified")
		trust = "unsigned"
	} else {
		signature, err := r.read(ctx, base, rel.SignatureURL)
		if err != nil {
			return nil, "", err
		}
		signer, err := checkSignature(list, signature, rel.SigningKeys.Keys)
		if err != nil {
			return nil, "", err
		}
		if trust = "signed by key " + signer.id; signer.expired {
			r.client.say(Warning, "the signature is valid, but it or its key "+signer.id+" has expired")
		}
	}
	vouched, err = checkListed(list, rel.Filename, rel.Shasum)
	return vouched, trust, err
}

func (r registry) resolve(base *url.URL, reference string) (*url.URL, error) {
	address, err := base.Parse(reference)
	if err != nil || reference == "" {
		return nil, fmt.Errorf("%s left a URL out of its answer at %s, or gave an invalid one", r, display(base))
	}
	return address, nil
}

func (r registry) read(ctx context.Context, base *url.URL, reference string) ([]byte, error) {
	address, err := r.resolve(base, reference)
	if err != nil {
		return nil, err
	}
	content, _, err := r.client.forDownloads().read(ctx, address)
	return content, err
}
