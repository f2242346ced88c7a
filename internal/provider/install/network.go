package install

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/hashicorp/go-version"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider/install/constraint"
)

// networkMirror speaks the provider network mirror protocol, which has no signatures.
type networkMirror struct {
	client client
	base   *url.URL
}

func (m networkMirror) String() string { return "the mirror " + display(m.base) }

func (m networkMirror) offers(ctx context.Context, source addrs.Source) ([]offer, error) {
	var index struct {
		Versions map[string]struct{} `json:"versions"`
	}
	dir := m.base.JoinPath(source.Host, source.Namespace, source.Type)
	_, err := m.client.json(ctx, dir.JoinPath("index.json"), &index)
	if errors.Is(err, errNotFound) {
		return nil, nil
	}
	var offers []offer
	for text := range index.Versions {
		if v, err := constraint.ParseVersion(text); err == nil {
			offers = append(offers, offer{source: source, version: v, locate: func(ctx context.Context) (origin, error) {
				return m.locate(ctx, dir.JoinPath(text+".json"), v)
			}})
		}
	}
	return offers, err
}

func (m networkMirror) locate(ctx context.Context, address *url.URL, v *version.Version) (origin, error) {
	var release struct {
		Archives map[string]struct {
			URL    string   `json:"url"`
			Hashes []string `json:"hashes"`
		} `json:"archives"`
	}
	final, err := m.client.json(ctx, address, &release)
	if err != nil {
		return origin{}, err
	}
	archive, ok := release.Archives[platform]
	if !ok {
		return origin{}, noBuild(v, m, slices.Collect(maps.Keys(release.Archives)))
	}
	download, err := final.Parse(archive.URL)
	if err != nil || archive.URL == "" {
		return origin{}, fmt.Errorf("%s gives no valid URL for version %s", m, v)
	}
	return origin{url: download, published: archive.Hashes, trust: "from " + m.String()}, nil
}
