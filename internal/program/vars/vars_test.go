package vars_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding/unicode"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/vars"
)

var declared = []*program.Variable{
	{Name: "name", Type: cty.String},
	{Name: "note", Type: cty.String},
	{Name: "zones", Type: cty.List(cty.String)},
}

func directory(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my stack")
	require.NoError(t, os.Mkdir(dir, 0o700))
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func loadFile(t *testing.T, name, content string) (map[string]cty.Value, diag.List) {
	t.Helper()
	dir := directory(t, map[string]string{name: content})
	values, problems := load(declared, vars.Sources{Dir: dir, Arguments: []vars.Argument{{File: name}}})
	return vars.Values(values), problems
}

func TestEachSourceOverridesThoseBefore(t *testing.T) {
	sources := vars.Sources{Dir: directory(t, map[string]string{"given file.tfvars": `name = "file"`})}
	expect := func(want string, fromArgument bool) {
		t.Helper()
		values, problems := load(declared, sources)
		require.Empty(t, problems)
		assert.Equal(t, map[string]vars.Value{"name": {cty.StringVal(want), fromArgument}}, values)
	}
	sources.Environ = []string{"TF_VAR_name=a=b", "TF_VAR_undeclared=1", "name=no"}
	expect("a=b", false)
	for _, name := range []string{"terraform.tfvars", "terraform.tfvars.json", "a.auto.tfvars.json", "b.auto.tfvars"} {
		content := `name = "` + name + `"`
		if strings.HasSuffix(name, ".json") {
			content = `{"name": "` + name + `"}`
		}
		require.NoError(t, os.WriteFile(filepath.Join(sources.Dir, name), []byte(content), 0o600))
		expect(name, false)
	}
	sources.Arguments = []vars.Argument{{Assignment: "name=first"}}
	expect("first", true)
	sources.Arguments = append(sources.Arguments, vars.Argument{File: "given file.tfvars"})
	expect("file", true)
	sources.Arguments = append(sources.Arguments, vars.Argument{Assignment: "name="})
	expect("", true)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := map[string]cty.Value{
		"name":  cty.StringVal("Zürich 東京 🚀"),
		"note":  cty.StringVal("one\ntwo\n"),
		"zones": cty.TupleVal([]cty.Value{cty.StringVal("a"), cty.StringVal("b")}),
	}
	samples := map[string]string{
		"x.tfvars":      "# größe\nname = \"Zürich 東京 🚀\"\nnote = <<-EOT\n  one\n  two\n  EOT\nzones = [\n  \"a\",\n  \"b\",\n]\n",
		"y.tfvars":      "name = \"Zürich 東京 🚀\"\nzones = [\"a\", \"b\"]\nnote = <<EOT\none\ntwo\nEOT\n",
		"x.tfvars.json": "{\n\"name\": \"Zürich 東京 🚀\",\n\"note\": \"one\\ntwo\\n\",\n\"zones\": [\"a\", \"b\"]\n}\n",
	}
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			require.NoError(t, err)
			return encoded
		}
	}
	for form, save := range map[string]func(string) string{
		"plain":            func(text string) string { return text },
		"CRLF":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"byte order mark":  func(text string) string { return "\ufeff" + text },
		"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
	} {
		for name, text := range samples {
			values, problems := loadFile(t, name, save(text))
			assert.Empty(t, problems, "%s, %s", name, form)
			assert.Equal(t, want, values, "%s, %s", name, form)
		}
	}
}

func TestBadFilesNameTheCauseAndNoValue(t *testing.T) {
	for _, c := range []struct {
		name, content, cause string
		line                 int
	}{
		{"x.tfvars", "\nname = hunter2\n", "needs double quotes", 2},
		{"x.tfvars", "name = “hunter2”\n", "straight double quotes", 1},
		{"x.tfvars", "name = 'hunter2'\n", "straight double quotes", 1},
		{"x.tfvars", "name = \"C:\\hunter2\"\n", "backslash", 1},
		{"x.tfvars", "name = \"hunter2\nnote = \"a\"\n", "not closed", 1},
		{"x.tfvars", "name = \"hunter2\"\nname = \"b\"\n", "set twice", 2},
		{"x.tfvars", "note = \"a\"\nname = \"hunter2\xfc\"\n", "encoding", 2},
		{"x.tfvars", "# note\rname = \"hunter2\"\r", "lone carriage return", 1},
		{"x.tfvars", "\nname = <<EOT \nhunter2\nEOT\n", "followed by spaces", 2},
		{"x.tfvars", "zones {\n}\n", "equals sign", 1},
		{"x.tfvars", "name = 1e999999\n", "out of range", 1},
		{"x.tfvars", "zones = " + strings.Repeat("[", 5000), "nested more than", 1},
		{"x.tfvars", "name = " + strings.Repeat("-", 5000) + "1", "nested more than", 1},
		{"x.tfvars", strings.Repeat(" ", vars.MaxFileSize+1), "larger than the limit", 0},
		{"x.json", "{\n\"name\": \"hunter2\",\n}", "invalid JSON", 3},
		{"x.json", "{\"name\": \"hunter2\"", "ends too early", 1},
		{"x.json", "{\"zones\": " + strings.Repeat("[", 5000), "nested more than", 1},
	} {
		values, problems := loadFile(t, c.name, c.content)
		require.Len(t, problems, 1, "%.40q", c.content)
		assert.Empty(t, values)
		assert.Contains(t, problems[0].Summary, c.cause)
		assert.Equal(t, c.line, problems[0].Pos.Line, "%.40q", c.content)
		assert.NotContains(t, problems[0].Error(), "hunter2")
	}
}

func TestArgumentsAndEnvironmentMustBeUTF8(t *testing.T) {
	values, problems := load(declared, vars.Sources{
		Dir: t.TempDir(), Environ: []string{"TF_VAR_name=caf\xe9"}, Arguments: []vars.Argument{{Assignment: "zones=[\"\xe9\"]"}},
	})
	assert.Empty(t, values)
	assert.ErrorContains(t, problems, "the value from TF_VAR_name is not UTF-8")
	assert.ErrorContains(t, problems, "the value from --var is not UTF-8")
}

func TestUndeclaredNames(t *testing.T) {
	_, problems := loadFile(t, "x.tfvars", "zone = []\n")
	require.ErrorContains(t, problems.Only(diag.Error).Err(), `Did you mean "zones"?`, "a slip must not leave a variable to its default")

	_, problems = loadFile(t, "x.tfvars", "zone = []\nzones = []\n")
	require.Len(t, problems, 1)
	assert.Equal(t, diag.Warning, problems[0].Severity)
	assert.Equal(t, `Did you mean "zones"?`, problems[0].Detail)

	_, problems = load(declared, vars.Sources{Dir: t.TempDir(), Arguments: []vars.Argument{{Assignment: "colour=red"}, {Assignment: "hunter2"}}})
	require.Len(t, problems.Only(diag.Error), 2)
	assert.Contains(t, problems.Error(), `"colour", which the program does not declare`)
	assert.NotContains(t, problems.Error(), "hunter2")
}

func TestArgumentsOfCollectionTypesAreHCL(t *testing.T) {
	sources := vars.Sources{Dir: t.TempDir(), Environ: []string{"TF_VAR_zones=[broken"}}
	_, problems := load(declared, sources)
	assert.ErrorContains(t, problems.Err(), "the value from TF_VAR_zones cannot be read")

	sources.Arguments = []vars.Argument{{Assignment: `zones=["a,b"]`}, {Assignment: `name=["a"]`}}
	values, problems := load(declared, sources)
	assert.Empty(t, problems)
	assert.Equal(t, map[string]cty.Value{
		"zones": cty.TupleVal([]cty.Value{cty.StringVal("a,b")}), "name": cty.StringVal(`["a"]`),
	}, vars.Values(values))
}

func load(declared []*program.Variable, sources vars.Sources) (map[string]vars.Value, diag.List) {
	return vars.Read(sources).Resolve(declared)
}

func TestADefaultFromElsewhereYieldsToEverySource(t *testing.T) {
	inputs := []*program.Variable{{Name: "pin", Type: cty.String, NotNull: true, DefaultFrom: "pin_default"}}
	dir := directory(t, map[string]string{"z.auto.tfvars": `pin_default = "default"`, "null.tfvars": `pin = null`})
	for _, c := range []struct {
		vars.Sources
		want string
	}{
		{vars.Sources{Dir: dir}, "default"},
		{vars.Sources{Dir: dir, Environ: []string{"TF_VAR_pin=given"}}, "given"},
		{vars.Sources{Dir: dir, Arguments: []vars.Argument{{File: "null.tfvars"}}}, "default"},
	} {
		values, problems := load(inputs, c.Sources)
		require.Empty(t, problems)
		assert.Equal(t, map[string]cty.Value{"pin": cty.StringVal(c.want)}, vars.Values(values))
	}
	values, _ := load(inputs, vars.Sources{Dir: t.TempDir()})
	assert.Empty(t, values)
}
