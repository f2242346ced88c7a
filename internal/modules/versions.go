package modules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
)

// Versions is a call's constraint. The zero value admits every release.
type Versions struct{ constraints version.Constraints }

// Parse reads the call's source and its constraint.
func (c Call) Parse() (Source, Versions, error) {
	source, err := ParseSource(c.Source)
	if err != nil || strings.TrimSpace(c.Version) == "" {
		return source, Versions{}, err
	}
	if source.Kind != Registry {
		return Source{}, Versions{}, errors.New("only a module from a registry takes a version: for git, add ?ref=TAG to the source")
	}
	constraints, err := version.NewConstraint(c.Version)
	if err != nil {
		return Source{}, Versions{}, fmt.Errorf(`%q is not a version constraint such as "~> 5.0", ">= 5.2, < 7" or "5.1.0"`, c.Version)
	}
	return source, Versions{constraints}, nil
}

func (v Versions) String() string { return v.constraints.String() }

// Admit reports whether a version is allowed. A pre-release must be named exactly.
func (v Versions) Admit(text string) bool {
	candidate, err := version.NewVersion(text)
	if err != nil || !v.constraints.Check(candidate) {
		return false
	}
	return candidate.Prerelease() == "" || slices.ContainsFunc(v.constraints, func(c *version.Constraint) bool {
		named, err := version.NewVersion(strings.Trim(c.String(), "= "))
		return err == nil && named.Equal(candidate)
	})
}

// Newest picks among the versions that are allowed.
func (v Versions) Newest(offered []string) (newest string, found bool) {
	allowed := slices.DeleteFunc(slices.Clone(offered), func(text string) bool { return !v.Admit(text) })
	if len(allowed) == 0 {
		return "", false
	}
	return slices.MaxFunc(allowed, func(a, b string) int {
		return version.Must(version.NewVersion(a)).Compare(version.Must(version.NewVersion(b)))
	}), true
}
