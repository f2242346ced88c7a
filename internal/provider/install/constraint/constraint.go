// Package constraint reads version constraints with the meaning and the
// canonical spelling that Terraform gives them for providers. go-version's own
// differ: its "~> 5" admits 6.0, and its ranges can admit pre-releases.
package constraint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
)

// operator's order is the canonical one among terms of one version.
type operator uint8

const (
	above operator = iota
	atLeast
	exactly
	sameMinor
	sameMajor
	atMost
	below
	except
)

var spellings = [...]string{"> ", ">= ", "", "~> ", "~> ", "<= ", "< ", "!= "}

var operators = map[string]operator{
	">": above, ">=": atLeast, "": exactly, "=": exactly, "~>": sameMinor, "<=": atMost, "<": below, "!=": except,
}

const versionSyntax = `\d+(?:\.\d+(\.\d+(?:-[0-9A-Za-z.-]+)?(?:\+[0-9A-Za-z.-]+)?)?)?`

var (
	versionPattern = regexp.MustCompile(`^` + versionSyntax + `$`)
	termPattern    = regexp.MustCompile(`^\s*(>=?|<=?|!?=|~>)?\s*(` + versionSyntax + `)\s*$`)
)

// ParseVersion reads a version such as 5.1.0, and accepts nothing that is unsafe in a path.
func ParseVersion(text string) (*version.Version, error) {
	if parsed, err := version.NewSemver(text); err == nil && versionPattern.MatchString(text) {
		return parsed, nil
	}
	return nil, fmt.Errorf("%q is not a version such as 5.1.0", text)
}

type term struct {
	operator operator
	bound    *version.Version
}

// Set is terms that must all hold. Sets combine by appending. The empty one admits every release.
type Set []term

// Parse reads terms joined by commas, such as ">= 5.2, < 7".
func Parse(text string) (Set, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var set Set
	for part := range strings.SplitSeq(text, ",") {
		t, ok := parseTerm(part)
		if !ok {
			return nil, fmt.Errorf(`%q is not a version constraint such as "~> 5.0", ">= 5.2, < 7" or "5.1.0"`, text)
		}
		set = append(set, t)
	}
	return set, nil
}

func parseTerm(text string) (term, bool) {
	match := termPattern.FindStringSubmatch(text)
	if match == nil {
		return term{}, false
	}
	bound, err := ParseVersion(match[2])
	t := term{operators[match[1]], bound}
	if hasPatch := match[3] != ""; t.operator == sameMinor && !hasPatch {
		t.operator = sameMajor
	}
	return t, err == nil
}

// Admits reports whether v meets every term. A pre-release must also be named exactly.
func (s Set) Admits(v *version.Version) bool {
	named := false
	for _, t := range s {
		if !t.admits(v) {
			return false
		}
		named = named || t.operator == exactly
	}
	return named || v.Prerelease() == ""
}

func (t term) admits(v *version.Version) bool {
	order := v.Compare(t.bound)
	switch t.operator {
	case above:
		return order > 0
	case atLeast:
		return order >= 0
	case sameMinor:
		return order >= 0 && slices.Equal(v.Segments64()[:2], t.bound.Segments64()[:2])
	case sameMajor:
		return order >= 0 && v.Segments64()[0] == t.bound.Segments64()[0]
	case atMost:
		return order <= 0
	case below:
		return order < 0
	case except:
		return order != 0
	default:
		return order == 0
	}
}

// Satisfiable reports whether any version could be admitted. The lowest such
// version is zero, a bound, or the first release after a bound.
func (s Set) Satisfiable() bool {
	return s.Admits(release(0, 0, 0)) || slices.ContainsFunc(s, func(t term) bool {
		n := t.bound.Segments64()
		return s.Admits(t.bound) || s.Admits(t.bound.Core()) || s.Admits(release(n[0], n[1], max(n[2], n[2]+1)))
	})
}

func release(major, minor, patch int64) *version.Version {
	return version.Must(version.NewSemver(fmt.Sprintf("%d.%d.%d", major, minor, patch)))
}

// String is the one spelling that a lock file may hold.
func (s Set) String() string {
	var texts []string
	for _, t := range slices.SortedFunc(slices.Values(s), func(a, b term) int {
		return cmp.Or(a.bound.Compare(b.bound), cmp.Compare(a.operator, b.operator))
	}) {
		bound := t.bound.String()
		if t.operator == sameMajor {
			bound = strings.TrimSuffix(bound, ".0")
		}
		texts = append(texts, spellings[t.operator]+bound)
	}
	return strings.Join(slices.Compact(texts), ", ")
}
