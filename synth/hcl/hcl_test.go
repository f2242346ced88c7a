package hcl_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/providers/null"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/runtime/backend/local"
	"github.com/corbel-iac/corbel/runtime/backend/postgres"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
)

func TestSecretLiteralsBecomeVariables(t *testing.T) {
	export := render(t, secrets)
	assert.NotContains(t, archive(export), secretWord)
	assert.Equal(t, []string{
		"module_database_rec_object_this_secret", "module_database_rec_object_this_settings_pin", "module_database_rec_object_this_tags_key",
		"module_database_rec_object_this_token", "provider_rec_host", "token_default",
	}, export.SecretNames())
}

// secretDefaults has defaults that are marked, and ones that only end up in a secret place.
func secretDefaults(s *infra.Scope) {
	marked := infra.Variable(s, "marked", infra.Var[infra.String]{Default: infra.Str("hush-marked"), Sensitive: true})
	infra.Validate(s, marked, infra.Greater(infra.Length(marked), 3), "It is too short.")
	plain := infra.Variable(s, "plain", infra.Var[infra.String]{Default: infra.Str("hush-plain")})
	pins := infra.Variable(s, "pins", infra.Var[infra.Map[infra.String]]{Default: infra.StrMap(map[string]string{"ann": "hush-pin"})})
	anything := infra.Variable(s, "anything", infra.Var[infra.Any]{Default: infra.AnyOf([]any{"hush-any", 1}), Sensitive: true})
	infra.Variable(s, "open", infra.Var[infra.String]{Default: infra.Str("for all to see")})

	infra.Add(s.Module("inner"), "a", rec.Object{Name: infra.Str("a"), Secret: infra.Format("%s:%s", marked, plain)})
	infra.ForEach(s, "b", pins, func(name, pin infra.String) rec.Object { return rec.Object{Name: name, Secret: pin} })
	infra.Export(s, "all", infra.JSONEncode([]any{marked, plain, pins, anything}))
}

type gatewayProvider struct {
	infra.IsProvider `corbel:"v1" source:"example.com/test/gateway" version:"1.0.0"`

	Headers  infra.Map[infra.String] `corbel:"headers,optional"`
	Proxy    infra.String            `corbel:"proxy,optional"`
	Endpoint infra.String            `corbel:"endpoint,optional"`
}

func TestCredentialsInHeadersAndURLsAreNotExported(t *testing.T) {
	text := archive(render(t, func(s *infra.Scope) {
		infra.Configure(s, gatewayProvider{
			Headers:  infra.StrMap(map[string]string{"Authorization": "Bearer hush"}),
			Proxy:    infra.Str("http://me:hush@proxy.example.com:3128"),
			Endpoint: infra.Str("https://api.example.com:8443/@me"),
		})
	}))
	assert.NotContains(t, text, "hush")
	assert.Contains(t, text, "https://api.example.com:8443/@me")
}

func TestSecretDefaultsGetVariablesOfTheirOwn(t *testing.T) {
	export := render(t, secretDefaults)
	assert.NotContains(t, archive(export), secretWord)
	assert.Contains(t, archive(export), "for all to see")
	assert.Equal(t, []string{"anything_default", "marked_default", "pins_default", "plain_default"}, export.SecretNames())
}

func TestSecretNeverTakesAVariablesName(t *testing.T) {
	export := render(t, func(s *infra.Scope) {
		infra.Add(s, "a", rec.Object{Name: infra.Str("a"), Secret: infra.Str("hush")})
		infra.Variable(s, "rec_object_a_secret", infra.Var[infra.String]{})
	})
	assert.Equal(t, []string{"rec_object_a_secret_2"}, export.SecretNames())
}

func TestBackendsAreExportedWithoutCredentials(t *testing.T) {
	files := render(t, func(s *infra.Scope) {
		backend := postgres.New(postgres.Config{URL: "postgres://me:hush@localhost/states", Schema: "shop"})
		infra.StoreState(s, backend)
		infra.RemoteState(s, "other", backend)
	}).Files()
	assert.Contains(t, files["versions.tf"], `backend "pg" {`)
	assert.Contains(t, files["main.tf"], `backend = "pg"`)
	for _, name := range []string{"versions.tf", "main.tf"} {
		assert.Contains(t, files[name], `schema_name = "shop"`)
		assert.NotContains(t, files[name], secretWord)
	}
}

func TestWithProvider(t *testing.T) {
	program := func(s *infra.Scope) { infra.Add(s.Module("inner"), "a", null.Resource{}) }
	files := render(t, program, hcl.WithProvider("registry.terraform.io/hashicorp/null", "3.3.0"), hcl.WithProvider("example.com/not/used", "")).Files()
	assert.Contains(t, files["versions.tf"], `version = "3.3.0"`)
	assert.NotContains(t, files["versions.tf"], "example.com")
	for _, name := range []string{"versions.tf", "modules/inner/versions.tf"} {
		assert.Contains(t, files[name], `"registry.terraform.io/hashicorp/null"`)
	}

	graph, err := synth.Synth(program)
	require.NoError(t, err)
	_, err = hcl.Render(graph, hcl.WithProvider("null", ""))
	require.ErrorContains(t, err, "not a provider source")
	_, err = hcl.Render(graph, hcl.WithProvider("hashicorp/null", "~> 3"))
	require.ErrorContains(t, err, "not a version")
}

func TestCycleIsNotExported(t *testing.T) {
	graph, err := synth.Synth(func(s *infra.Scope) {
		a := infra.Add(s, "a", rec.Object{Name: infra.Forward[rec.Object](s, "b").ID})
		infra.Add(s, "b", rec.Object{Name: a.ID})
	})
	require.Error(t, err)
	_, err = hcl.Render(graph)
	require.ErrorContains(t, err, "cycle")
}

func TestProgramWithMistakesIsNotExported(t *testing.T) {
	graph, err := synth.Synth(func(s *infra.Scope) { infra.Add(s, "a", rec.Object{}) })
	require.Error(t, err)
	_, err = hcl.Render(graph)
	require.ErrorContains(t, err, "mend what synth reported")
}

func TestZeroOptionDoesNothing(t *testing.T) {
	assert.Equal(t, archive(render(t, secrets)), archive(render(t, secrets, hcl.Option{})))
}

func TestModulesThatDifferOnlyInCaseGetDirectoriesOfTheirOwn(t *testing.T) {
	files := render(t, func(s *infra.Scope) {
		s.Module("web")
		s.Module("Web")
	}).Files()
	assert.Contains(t, files, "modules/web/main.tf")
	assert.Contains(t, files, "modules/web_2/main.tf")
}

func TestNotesNameWhatOpenTofuCannotDoInOneRun(t *testing.T) {
	each := func(s *infra.Scope, elements infra.Map[infra.String]) infra.Map[null.Resource] {
		return infra.ForEach(s, "each", elements, func(_, _ infra.String) null.Resource { return null.Resource{} })
	}
	for name, c := range map[string]struct {
		program func(s *infra.Scope, late infra.String)
		want    string
	}{
		"provider": {func(s *infra.Scope, late infra.String) { infra.Alias(s, "there", rec.Provider{Host: late}) },
			"provider.rec.there: its settings may be unknown until random_pet.late exists"},
		"keys": {func(s *infra.Scope, late infra.String) { each(s, infra.KeySet(infra.ListOf(late))) },
			"null_resource.each: for_each: its instances may be unknown until random_pet.late exists"},
		"count through a data source": {func(s *infra.Scope, late infra.String) {
			found := infra.Read(s, "found", rec.DataLookup{Name: late})
			infra.Count(s, "some", infra.Length(found.Value), func(infra.Number) null.Resource { return null.Resource{} })
		}, "null_resource.some: count: its instances may be unknown until random_pet.late exists"},
		"import": {func(s *infra.Scope, late infra.String) {
			infra.Import(s, infra.Add(s, "a", rec.Object{Name: late}), late)
		},
			"rec_object.a: the ID to import may be unknown until random_pet.late exists"},
		"identity": {func(s *infra.Scope, late infra.String) {
			infra.ImportIdentity(s, infra.Add(s, "a", rec.Object{Name: late}), map[string]any{"id": "a-1"})
		}, "cannot import by identity"},
		"single block": {func(s *infra.Scope, late infra.String) {
			infra.Add(s, "a", rec.Object{Name: late, Timeouts: infra.When(late.Is("x"), &rec.Object_Timeouts{})})
		}, "whether it has an optional block may be unknown until random_pet.late exists"},
		"trigger without instances": {func(s *infra.Scope, _ infra.String) {
			infra.Add(s, "a", null.Resource{}, infra.ReplaceTriggeredBy(each(s, infra.Variable(s, "keys", infra.Var[infra.Map[infra.String]]{}))))
		}, "OpenTofu fails to plan while null_resource.each has no instances"},
		"only the values are late": {func(s *infra.Scope, late infra.String) {
			instances := each(s, infra.Merge(infra.MapOf(map[string]infra.String{"a": late})))
			infra.Add(s, "a", null.Resource{}, infra.ReplaceTriggeredBy(infra.Count(s, "two", 2, func(infra.Number) null.Resource { return null.Resource{} })))
			each(s.Module("more"), infra.KeySet(infra.Keys(instances)))
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			notes := strings.Join(render(t, func(s *infra.Scope) { c.program(s, infra.Add(s, "late", random.Pet{}).ID) }).Notes(), "\n")
			if c.want == "" {
				assert.Empty(t, notes)
			} else {
				assert.Contains(t, notes, c.want)
				assert.Contains(t, notes, "hcl_test.go:")
			}
		})
	}
}

func TestAStackOutputMustSayWhetherItIsSecret(t *testing.T) {
	reading := func(wrap func(infra.String) infra.String) func(*infra.Scope) {
		return func(s *infra.Scope) {
			other := infra.RemoteState(s.Module("inner"), "other", local.New(local.Config{Path: "other.tfstate"}))
			infra.Export(s, "key", wrap(infra.StackOutput[infra.String](other, "key")))
		}
	}
	graph, err := synth.Synth(reading(func(key infra.String) infra.String { return key }))
	require.NoError(t, err)
	_, err = hcl.Render(graph)
	assert.ErrorContains(t, err, "output.key uses an output of this stack, which OpenTofu would show even if it is sensitive")
	assert.ErrorContains(t, err, "hcl_test.go:")

	assert.Contains(t, render(t, reading(infra.Sensitive)).Files()["outputs.tf"], "sensitive = true")
	assert.NotContains(t, render(t, reading(infra.Nonsensitive)).Files()["outputs.tf"], "sensitive = true")
}
