// Package bindings holds the rules by which a schema gets its names and types in Go.
// The generator declares them, and what prints Go for users spells them.
package bindings

import (
	"cmp"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// initialisms holds staticcheck's default list, and the plurals that occur. Users'
// programs depend on it, so it can never change.
var initialisms = func() map[string]string {
	spellings := map[string]string{}
	for word := range strings.FieldsSeq(`
		ACL AMQP API ASCII CPU CSS DB DNS EOF GID GUID HTML HTTP HTTPS ID IP JSON QPS RAM RPC RTP
		SIP SLA SMTP SQL SSH TCP TLS TS TTL UDP UI UID URI URL UTF8 UUID VM XML XMPP XSRF XSS
		ACLs APIs CPUs DBs GIDs GUIDs IDs IPs TTLs UIDs URIs URLs UUIDs VMs`) {
		spellings[strings.ToLower(word)] = word
	}
	return spellings
}()

// Words splits a name at everything that a Go identifier cannot hold, and at underscores.
func Words(wire string) []string {
	return strings.FieldsFunc(wire, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Exported joins words into an exported name. A word that cannot be capitalised
// keeps its underscore, so that phase_1 and phase1 stay apart.
func Exported(words []string) string {
	var name strings.Builder
	for i, word := range words {
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		switch {
		case unicode.IsUpper(letters[0]):
		case i == 0:
			name.WriteByte('X')
		default:
			name.WriteByte('_')
		}
		name.WriteString(cmp.Or(initialisms[word], string(letters)))
	}
	return cmp.Or(name.String(), "X")
}

// Namespace hands out each name once.
type Namespace map[string]bool

// Claim returns name, with underscores after it if it is taken. Only oddly
// spelled wire names meet here, such as a-b beside a_b.
func (n Namespace) Claim(name string) string {
	for n[name] {
		name += "_"
	}
	n[name] = true
	return name
}

var snakeCase = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]{2,})*$`)

// PlainFirst orders names for claiming, so that an odd spelling never displaces a usual one.
func PlainFirst(names []string) []string {
	var plain, odd []string
	for _, name := range slices.Sorted(slices.Values(names)) {
		if snakeCase.MatchString(name) {
			plain = append(plain, name)
		} else {
			odd = append(odd, name)
		}
	}
	return append(plain, odd...)
}

// PackageName makes a package name of a directory's or a provider's name, or returns "".
func PackageName(text string) string {
	name := strings.ToLower(strings.Join(Words(text), ""))
	if token.IsKeyword(name) || name == "main" || name == "init" || name == "infra" {
		return name + "provider"
	}
	if !token.IsIdentifier(name) {
		return ""
	}
	return name
}

// Unexported joins words into the name of a parameter or a local variable.
func Unexported(words []string) string {
	if len(words) == 0 {
		return "value"
	}
	name := strings.ToLower(words[0])
	if len(words) > 1 {
		name += Exported(words[1:])
	}
	if !token.IsIdentifier(name) || !unicode.IsLower([]rune(name)[0]) {
		return "the" + Exported(words)
	}
	return name
}
