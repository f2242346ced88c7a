package cliconfig

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
)

// Kind is the name of a block in provider_installation.
type Kind string

// The kinds of method.
const (
	Direct           Kind = "direct"
	FilesystemMirror Kind = "filesystem_mirror"
	NetworkMirror    Kind = "network_mirror"
	OCIMirror        Kind = "oci_mirror"
)

// Method is one way to get providers.
type Method struct {
	Kind Kind
	// Path belongs to a filesystem mirror, and URL to a network mirror.
	Path string
	URL  *url.URL

	// A part of a pattern may be "*", and an empty host is either public one.
	include, exclude []addrs.Source
}

// Serves reports whether the method may be used for a source that has its host.
func (m Method) Serves(source addrs.Source) bool {
	return (len(m.include) == 0 || anyMatches(m.include, source)) && !m.Excludes(source)
}

// Excludes reports whether an exclude pattern covers the source.
func (m Method) Excludes(source addrs.Source) bool { return anyMatches(m.exclude, source) }

func anyMatches(patterns []addrs.Source, source addrs.Source) bool {
	return slices.ContainsFunc(patterns, func(p addrs.Source) bool {
		fits := func(pattern, part string) bool { return pattern == "*" || pattern == part }
		return fits(p.Namespace, source.Namespace) && fits(p.Type, source.Type) &&
			(fits(p.Host, source.Host) || p.Host == "" && source.Public())
	})
}

func parsePatterns(texts []string) ([]addrs.Source, error) {
	var patterns []addrs.Source
	for _, text := range texts {
		// Standing in for the stars lets the parser of sources check and normalise the rest.
		const star = "wildcard-part"
		pattern, err := addrs.ParseSource(strings.ReplaceAll(text, "*", star))
		for _, part := range []*string{&pattern.Host, &pattern.Namespace, &pattern.Type} {
			if *part == star {
				*part = "*"
			}
		}
		if err != nil || strings.Contains(pattern.String(), star) {
			return nil, fmt.Errorf("%q is not a pattern such as hashicorp/* or example.com/*/*", text)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}
