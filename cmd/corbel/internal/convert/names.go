package convert

import (
	"go/build"
	"go/token"
	"go/types"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/corbel-iac/corbel/internal/bindings"
)

// names hands out each identifier once.
type names map[string]bool

func (n names) free(name string) bool {
	return token.IsIdentifier(name) && name != "_" && !n[name] && types.Universe.Lookup(name) == nil
}

// claim returns the first wish that is free, or else the last with a number.
func (n names) claim(wishes ...string) string {
	name := find(wishes, n.free)
	for i := 2; name == ""; i++ {
		name = find([]string{wishes[len(wishes)-1] + strconv.Itoa(i), "value" + strconv.Itoa(i)}, n.free)
	}
	n[name] = true
	return name
}

// constructHash ends the names that CDKTF gives to what is inside a construct.
var constructHash = regexp.MustCompile(`_[0-9A-F]{8}$`)

var wordStart = regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})`)

func wordsOf(name string) []string {
	return bindings.Words(strings.ToLower(wordStart.ReplaceAllString(constructHash.ReplaceAllString(name, ""), "${1}_$2")))
}

func exported(name string) string { return bindings.Exported(bindings.Words(name)) }

// camel joins words into the name of a variable.
func camel(words ...string) string {
	return strings.ReplaceAll(bindings.Unexported(words), "_", "")
}

// wishes lists the names for a unit's variable, the best first.
func (u *unit) wishes() []string {
	if u.resource == nil {
		words := wordsOf(u.name)
		suffix := map[string]string{"local": "Value", "variable": "Var", "module": "Module", "provider": "Provider"}[u.kind]
		return []string{camel(words...), camel(words...) + suffix}
	}
	name, kind := wordsOf(u.resource.Addr.Name), wordsOf(u.resource.Addr.Type)
	if len(kind) > 1 {
		kind = kind[1:]
	}
	if len(name) == 1 && slices.Contains([]string{"this", "main", "default"}, name[0]) {
		name = nil
	}
	short := kind[max(0, len(kind)-2):]
	if len(name) > 1 {
		short = kind[len(kind)-1:]
	} else if name == nil && len(kind) <= 5 {
		short = kind
	}
	short = slices.DeleteFunc(slices.Clone(short), func(word string) bool { return slices.Contains(name, word) })
	ending := ""
	if u.resource.ForEach != nil {
		ending = "s"
	}
	whole := camel(slices.Concat(name, kind)...)
	if u.kind == "data" {
		return []string{camel(slices.Concat(name, short)...), whole, whole + "Data"}
	}
	return []string{plural(camel(slices.Concat(name, short)...), ending), plural(whole, ending), whole + "Resource"}
}

func plural(name, ending string) string {
	if ending == "" || strings.HasSuffix(name, "s") {
		return name
	}
	if stem, ok := strings.CutSuffix(name, "y"); ok && !strings.ContainsAny(stem[max(0, len(stem)-1):], "aeou") {
		return stem + "ies"
	}
	return name + ending
}

func singular(name string) string {
	switch {
	case strings.HasSuffix(name, "ies"):
		return name[:len(name)-3] + "y"
	case strings.HasSuffix(name, "sses"), strings.HasSuffix(name, "xes"):
		return name[:len(name)-2]
	case len(name) > 3 && strings.HasSuffix(name, "s") && !strings.HasSuffix(name, "ss") && !strings.HasSuffix(name, "us"):
		return name[:len(name)-1]
	default:
		return name
	}
}

var commonProviders = []string{"aws", "azure", "azurerm", "google", "kubernetes", "null"}

// packageWishes lists names for the package of a module, which is often in a directory such as terraform-aws-vpc.
func packageWishes(dir string) []string {
	name := func(dir string) string {
		words := wordsOf(strings.TrimSuffix(path.Base(dir), ".git"))
		if i := slices.Index(words, "terraform"); i >= 0 && len(words) > i+2 && slices.Contains(commonProviders, words[i+1]) {
			words = slices.Delete(words, i, i+2)
		} else if i >= 0 && len(words) > 1 {
			words = slices.Delete(words, i, i+1)
		}
		return strings.ToLower(camel(words...))
	}
	outer := path.Dir(dir)
	if path.Base(outer) == "modules" {
		outer = path.Dir(outer)
	}
	if base := path.Base(outer); base == "." || base == ".." {
		return []string{name(dir), name(dir) + "module"}
	}
	return []string{name(dir), name(outer) + name(dir)}
}

var unfitForFile = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)

// goFile names the Go for a file of HCL, so that the go command takes it for every platform, and not for a test.
func goFile(f *sourceFile) string {
	name := strings.TrimLeft(unfitForFile.ReplaceAllString(strings.ToLower(f.stem()), "-"), "_.-") + ".go"
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	if built, _ := nowhere.MatchFile("", name); !built || strings.HasSuffix(name, "_test.go") {
		return strings.TrimSuffix(name, ".go") + "hcl.go"
	}
	return name
}
