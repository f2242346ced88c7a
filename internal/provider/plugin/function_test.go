package plugin

import (
	"context"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/function"
	framework "github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/metaschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider"
)

func (fake) Functions(context.Context) []func() function.Function {
	return []func() function.Function{func() function.Function { return joiner{} }}
}

func (fake) MetaSchema(_ context.Context, _ framework.MetaSchemaRequest, resp *framework.MetaSchemaResponse) {
	resp.Schema.Attributes = map[string]metaschema.Attribute{"agent": metaschema.StringAttribute{Optional: true}}
}

type joiner struct{}

func (joiner) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "join"
}

func (joiner) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary:           "Joins words.",
		Parameters:        []function.Parameter{function.StringParameter{Name: "separator", AllowUnknownValues: true}},
		VariadicParameter: function.StringParameter{Name: "words"},
		Return:            function.StringReturn{},
	}
}

func (joiner) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var separator string
	var words []string
	resp.Error = req.Arguments.Get(ctx, &separator, &words)
	switch separator {
	case "":
		resp.Error = function.NewArgumentFuncError(0, "it is empty")
	case "panic":
		panic("out of glue")
	default:
		resp.Error = resp.Result.Set(ctx, strings.Join(words, separator))
	}
}

func TestFunctionsWorkFromTheCachedSchemaWithoutConfiguration(t *testing.T) {
	for _, name := range []string{"five", "six"} {
		options := Options{CacheDir: t.TempDir(), Descriptions: true}
		executable := Executable{Source: source(name), Hash: "h1:" + name}
		_, err := LoadSchema(t.Context(), executable, options)
		require.NoError(t, err)
		c, err := Start(t.Context(), executable, options)
		require.NoError(t, err)
		t.Cleanup(func() { _ = c.Close() })
		assert.Equal(t, map[string]*provider.Function{"join": {
			Summary: "Joins words.", Result: cty.String,
			Parameters: []provider.Parameter{{Name: "separator", Type: cty.String, AllowUnknown: true}},
			Variadic:   &provider.Parameter{Name: "words", Type: cty.String},
		}}, c.Schema().Functions)

		join := func(separator string) (cty.Value, error) {
			return c.CallFunction(t.Context(), "join", []cty.Value{cty.StringVal(separator), cty.StringVal("a"), cty.StringVal("b")})
		}
		joined, err := join("-")
		require.NoError(t, err)
		assertValue(t, cty.StringVal("a-b"), joined)
		_, err = join("")
		assert.Equal(t, provider.FunctionError{Text: "it is empty"}, err)
		_, err = join("panic")
		assert.ErrorContains(t, err, "crashed while calling function join")
	}
}

func TestMetaReachesTheProviderThroughItsViewAlone(t *testing.T) {
	for _, name := range []string{"five", "six"} {
		plain := start(t, name, Options{})
		view, err := plain.WithMeta(cty.ObjectVal(map[string]cty.Value{"agent": cty.StringVal("-from-module")}))
		require.NoError(t, err)
		for id, client := range map[string]provider.Provider{"id-a-from-module": view, "id-a": plain} {
			created, problems := client.Apply(t.Context(), creation("a"))
			require.Empty(t, problems)
			assertValue(t, cty.StringVal(id), created.New.State.GetAttr("id"))
		}
	}
}
