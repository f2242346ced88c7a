package export

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/corbel-iac/corbel/internal/addrs"
)

// names hands out names that differ in more than case, since directories and
// environment variables ignore case on some systems. The zero value is ready.
type names struct {
	// lastSuffix has an entry for each name in use, so that many claims on one name stay cheap.
	lastSuffix map[string]int
}

// claim returns wish, or else wish with the first number that makes it unique.
func (n *names) claim(wish string) string {
	if n.lastSuffix == nil {
		n.lastSuffix = map[string]int{}
	}
	base := strings.ToLower(wish)
	name, key := wish, base
	for n.lastSuffix[key] > 0 {
		n.lastSuffix[base]++
		suffix := "_" + strconv.Itoa(n.lastSuffix[base])
		name, key = wish+suffix, base+suffix
	}
	n.lastSuffix[key] = 1
	return name
}

// identifier joins the words of an address or a path with underscores.
func identifier(parts ...string) string {
	return strings.Join(strings.FieldsFunc(strings.Join(parts, "_"), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), "_")
}

// leadingName is identifier for a name that nothing precedes, which cannot start with a digit.
func leadingName(parts ...string) string {
	name := identifier(parts...)
	if name == "" || unicode.IsDigit(rune(name[0])) {
		return "_" + name
	}
	return name
}

// resourceName names a part of a resource as people do: public_subnet_id for
// aws_subnet.public.id, and vpc_id for aws_vpc.this.id and aws_vpc.vpc.id.
func resourceName(r addrs.Declaration, part string) string {
	name, kind := identifier(r.Name), r.Type[strings.IndexByte(r.Type, '_')+1:]
	if name == "this" {
		name = ""
	}
	if strings.Contains("_"+name+"_", "_"+kind+"_") {
		kind = ""
	}
	return leadingName(name, kind, part)
}

func plural(name string) string {
	switch {
	case strings.HasSuffix(name, "ss"), strings.HasSuffix(name, "x"):
		return name + "es"
	case strings.HasSuffix(name, "s"):
		return name
	case len(name) > 1 && strings.HasSuffix(name, "y") && !strings.ContainsAny(name[len(name)-2:], "aeiou_"):
		return strings.TrimSuffix(name, "y") + "ies"
	default:
		return name + "s"
	}
}

const longestDirectoryName = 64

// directoryName spells a module's name in a way that every file system takes.
func directoryName(module string) string {
	name := strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return '_'
		}
		return unicode.ToLower(r)
	}, module)
	switch strings.TrimRight(name, "0123456789") {
	case "con", "prn", "aux", "nul", "com", "lpt": // devices on Windows
		return name + "_"
	}
	return name[:min(len(name), longestDirectoryName)]
}
