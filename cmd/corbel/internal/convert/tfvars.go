package convert

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
)

// variableFiles copies those of the source, links to the ones that hold secrets, and returns the texts in them that may be paths.
func (a *assets) variableFiles() (_ []string, err error) {
	found := &paths{}
	err = fs.WalkDir(os.DirFS(a.Origin.Source), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && name != "." && (entry.Name()[0] == '.' || holdsConfiguration(filepath.Join(a.Origin.Source, name))) {
			return fs.SkipDir
		}
		if entry.IsDir() || !variableFile.MatchString(name) {
			return nil
		}
		values, readable := readVariables(filepath.Join(a.Origin.Source, name))
		secret := !readable
		for variable, value := range values {
			secret = secret || a.secrets.Variables[variable] || proof.SoundsSecret(variable)
			found.visit(proof.Written(value), variable)
		}
		if !secret {
			return a.copyFile(name)
		}
		a.notes, a.ignored = append(a.notes, Note{Text: name + " may hold secrets, so it is a link to the original: move that before you delete its directory"}), append(a.ignored, name)
		return a.link(name)
	})
	return found.names, err
}

func holdsConfiguration(dir string) bool {
	entries, _ := os.ReadDir(dir) // What reads it next reports that.
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return configurationFile.MatchString(entry.Name()) })
}

func readVariables(file string) (values map[string]cty.Value, ok bool) {
	content, err := os.ReadFile(file)
	parsed, problems := hclsyntax.ParseConfig(content, file, hcl.InitialPos)
	if strings.HasSuffix(file, ".json") {
		parsed, problems = hcljson.Parse(content, file)
	}
	attributes, more := parsed.Body.JustAttributes()
	values = map[string]cty.Value{}
	for name, attribute := range attributes {
		if value, _ := attribute.Expr.Value(nil); value.IsWhollyKnown() {
			values[name] = value
		}
	}
	return values, err == nil && !problems.HasErrors() && !more.HasErrors()
}
