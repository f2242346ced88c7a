//go:build acceptance

package eval

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/corbel-iac/corbel/internal/program/funcs"
	"github.com/corbel-iac/corbel/internal/testing/lab"
)

func awkwardForms(node hclsyntax.Node) []string {
	forms := []string{"(null)", "(false ? X : null)", "local.unknown", typedUnknown, "sensitive(X)", "sensitive(" + typedUnknown + ")", "sensitive(local.unknown)"}
	switch node.(type) {
	case *hclsyntax.TupleConsExpr:
		return append(forms, "[]", "tolist(X)", "toset(X)", "slice(tolist(X), 0, 0)", "sensitive(toset(X))",
			"tolist(concat(X, [local.unknown]))", "toset(concat(X, [local.unknown]))", "tolist([for e in X : sensitive(e)])",
			"tolist([tolist(X)])[tonumber(local.unknown)]", "tolist([toset(X)])[tonumber(local.unknown)]")
	case *hclsyntax.ObjectConsExpr:
		return append(forms, "{}", "tomap(X)", "sensitive(tomap(X))", "tomap(merge(X, {z = local.unknown}))",
			"tomap({for k, e in X : k => sensitive(e)})", "tolist([tomap(X)])[tonumber(local.unknown)]")
	case *hclsyntax.TemplateExpr:
		return append(forms, `""`)
	default:
		return forms
	}
}

// departures are the calls that OpenTofu 1.11 gets wrong: it plans an empty list for a search
// set with an unknown element, and fails on a template's values that are sensitive as a whole.
var departures = regexp.MustCompile(`^matchkeys\(\[[^]]*\], \[[^]]*\], (tolist\(concat|\[).*local\.unknown|^templatestring\(".*", sensitive\((tomap\()?\{`)

func TestAcceptanceOpenTofuEvaluatesAlike(t *testing.T) {
	tofu := lab.Tofu{Dir: t.TempDir()}
	require.NoError(t, os.CopyFS(tofu.Dir, os.DirFS("testdata")))
	// Both work in one directory, since abspath names it.
	usual := evaluator
	evaluator = New(tofu.Dir).Planning(time.Now())
	t.Cleanup(func() { evaluator = usual })
	var texts, probes, valid []string
	doomed := map[string]bool{}
	for _, s := range samples(t) {
		for _, text := range append(variants(t, s.text, awkwardForms), s.text) {
			// The directory that an empty path names holds OpenTofu's own files.
			if !strings.Contains(text, `fileset("",`) && !departures.MatchString(text) {
				texts, doomed[text] = append(texts, text), s.want == "error"
			}
		}
	}
	for _, text := range texts {
		probes = append(probes, "can("+text+")")
	}
	succeeds, _ := planValues(t, tofu, probes)
	for i, text := range texts {
		got, problems := evaluator.Scope(Unknowns{}).Value(parse(t, text))
		switch fails := succeeds[i].RawEquals(cty.False); {
		case fails && problems == nil:
			t.Errorf("%s\n\tOpenTofu fails, and Corbel gives %#v", text, got)
		case doomed[text] && problems != nil && !succeeds[i].IsKnown(): // OpenTofu finds out at apply.
		case !fails && problems != nil:
			t.Errorf("%s\n\tonly Corbel fails: %v", text, problems)
		case !fails:
			valid = append(valid, text)
		}
	}
	values, secrets := planValues(t, tofu, valid)
	for i, text := range valid {
		got := valueOf(t, text)
		bare, _ := got.UnmarkDeep()
		if !knowsAsMuch(asPlanned(t, bare), values[i]) {
			t.Errorf("%s\n\tOpenTofu gives %#v, and Corbel %#v", text, values[i], bare)
		}
		// Some of OpenTofu's functions mark their result only once it is known.
		if want := sensitivePaths(secrets[i], ""); values[i].IsKnown() || !got.IsMarked() {
			assert.Equal(t, want, markedPaths(got), "the sensitive parts of %s", text)
		}
	}
	t.Logf("compared %d expressions, of which %d have a value", len(texts), len(valid))
}

func TestAcceptanceEveryFunctionOfOpenTofuIsThere(t *testing.T) {
	var listed struct {
		Signatures map[string]json.RawMessage `json:"function_signatures"`
	}
	require.NoError(t, json.Unmarshal([]byte(lab.Tofu{Dir: t.TempDir()}.Run(t, "metadata", "functions", "-json")), &listed))
	require.NotEmpty(t, listed.Signatures)
	for name := range listed.Signatures {
		_, found := funcs.Lookup(name)
		assert.True(t, found, name)
	}
	for name := range funcs.Names() {
		assert.Contains(t, listed.Signatures, name)
	}
}

// knowsAsMuch reports whether ours is theirs, or a value that an unknown of theirs may become.
func knowsAsMuch(ours, theirs cty.Value) bool {
	if theirs.IsKnown() {
		return ours.RawEquals(theirs)
	}
	return ours.Type().TestConformance(theirs.Type()) == nil && (theirs.Range().CouldBeNull() || ours.Range().DefinitelyNotNull())
}

// planValues has OpenTofu plan the expressions. It returns their exact values,
// which only the saved plan has, and their after_sensitive from the plan's JSON.
func planValues(t *testing.T, tofu lab.Tofu, texts []string) (values []cty.Value, secrets []any) {
	// Marks cost OpenTofu the square of an object's size.
	const batch = 100
	var source strings.Builder
	source.WriteString("resource \"terraform_data\" \"seed\" {}\nlocals { unknown = jsondecode(terraform_data.seed.id) }\n")
	for i, some := range slices.Collect(slices.Chunk(texts, batch)) {
		fmt.Fprintf(&source, "resource \"terraform_data\" \"batch%04d\" {\ntriggers_replace = [\n%s,\n]\n}\n", i, strings.Join(some, ",\n"))
	}
	require.NoError(t, os.WriteFile(filepath.Join(tofu.Dir, "main.tf"), []byte(source.String()), 0o600))
	tofu.Run(t, "plan", "-out=plan.zip", "-json")
	var shown struct {
		Changes []struct {
			Address string
			Change  struct {
				Sensitive struct {
					Values []any `json:"triggers_replace"`
				} `json:"after_sensitive"`
			}
		} `json:"resource_changes"`
	}
	require.NoError(t, json.Unmarshal([]byte(tofu.Run(t, "show", "-json", "plan.zip")), &shown))
	planned := savedValues(t, filepath.Join(tofu.Dir, "plan.zip"))
	for _, change := range shown.Changes {
		if v := planned[change.Address]; !v.IsNull() {
			values, secrets = append(values, v.AsValueSlice()...), append(secrets, change.Change.Sensitive.Values...)
		}
	}
	require.Len(t, values, len(texts))
	require.Len(t, secrets, len(texts))
	return values, secrets
}

// savedValues reads each triggers_replace from a saved plan, by address.
func savedValues(t *testing.T, path string) map[string]cty.Value {
	const resourceChanges, address, change, changeValues, packed = 3, 13, 9, 2, 1
	archive, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer archive.Close()
	plan, err := fs.ReadFile(archive, "tfplan")
	require.NoError(t, err)
	values := map[string]cty.Value{}
	for _, resource := range fields(plan, resourceChanges) {
		object, err := msgpack.Unmarshal(fields(fields(fields(resource, change)[0], changeValues)[0], packed)[0], cty.Object(map[string]cty.Type{
			"id": cty.String, "input": cty.DynamicPseudoType, "output": cty.DynamicPseudoType, "triggers_replace": cty.DynamicPseudoType,
		}))
		require.NoError(t, err)
		values[string(fields(resource, address)[0])] = object.GetAttr("triggers_replace")
	}
	return values
}

// fields returns the contents of each length-delimited protobuf field with the number.
func fields(message []byte, wanted protowire.Number) (contents [][]byte) {
	for len(message) > 0 {
		number, kind, tagSize := protowire.ConsumeTag(message)
		message = message[tagSize:]
		if number == wanted {
			content, _ := protowire.ConsumeBytes(message)
			contents = append(contents, content)
		}
		message = message[protowire.ConsumeFieldValue(number, kind, message):]
	}
	return contents
}

// asPlanned gives a value the precision and the refinements that it has in a saved plan.
func asPlanned(t *testing.T, v cty.Value) cty.Value {
	encoded, err := msgpack.Marshal(v, cty.DynamicPseudoType)
	require.NoError(t, err)
	v, err = msgpack.Unmarshal(encoded, cty.DynamicPseudoType)
	require.NoError(t, err)
	return v
}

func sensitivePaths(mirror any, path string) (paths []string) {
	switch mirror := mirror.(type) {
	case bool:
		if mirror {
			paths = append(paths, path)
		}
	case []any:
		for i, element := range mirror {
			paths = append(paths, sensitivePaths(element, fmt.Sprint(path, "/", i))...)
		}
	case map[string]any:
		for key, element := range mirror {
			paths = append(paths, sensitivePaths(element, path+"/"+key)...)
		}
	}
	slices.Sort(paths)
	return paths
}

func markedPaths(v cty.Value) []string {
	var mirror func(cty.Value) any
	mirror = func(v cty.Value) any {
		if v.IsMarked() || !v.IsKnown() || v.IsNull() || !v.CanIterateElements() {
			return v.IsMarked()
		}
		members := map[string]any{}
		for key, element := range v.Elements() {
			name := fmt.Sprint(len(members))
			if v.Type().IsObjectType() || v.Type().IsMapType() {
				name = key.AsString()
			}
			members[name] = mirror(element)
		}
		return members
	}
	return sensitivePaths(mirror(v), "")
}
