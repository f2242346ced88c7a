package tf_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

type siteInputs struct {
	infra.Object
	Name  infra.String
	Zones infra.List[infra.String] `corbel:",set"`
	Rules infra.List[siteRule]
}

type siteRule struct {
	infra.Object
	Port infra.Number `corbel:",required"`
	Note infra.String `default:"plain"`
}

func site(s *infra.Scope, in siteInputs) siteOutputs {
	in = tf.Inputs(s, in, siteInputs{Zones: infra.Strs("a"), Rules: infra.ListOf[siteRule]()})
	infra.Validate(s, in.Name, infra.Not(in.Name.Is("")), "A site needs a name.")
	return tf.Outputs(s, siteOutputs{JSON: infra.JSONEncode(in)})
}

type siteOutputs struct {
	infra.Object
	JSON infra.String
}

// valueOf works out a text that a program makes.
func valueOf(t *testing.T, text func(*infra.Scope) infra.String) string {
	var made infra.String
	g := synthtest.Synth(t, func(s *infra.Scope) {
		made = text(s)
		infra.Add(s, "reader", terraform.Data{Input: infra.AnyOf(made)})
	})
	return synthtest.Value(g, made)
}

func TestInputsAreConvertedAndTakeDefaults(t *testing.T) {
	assert.JSONEq(t, `{"name": "a", "zones": ["a"], "rules": []}`, valueOf(t, func(s *infra.Scope) infra.String {
		return site(s.Module("site"), siteInputs{Name: infra.Str("a")}).JSON
	}))
	assert.JSONEq(t, `{"name": "7", "zones": ["x", "y"], "rules": [{"port": 80, "note": "plain"}]}`, valueOf(t, func(s *infra.Scope) infra.String {
		return infra.CountModule(s, "site", 8, func(s *infra.Scope, i infra.Number) siteOutputs {
			return site(s, siteInputs{Name: tf.As[infra.String](i), Zones: infra.Strs("y", "x", "y"), Rules: infra.ListOf(siteRule{Port: infra.Num(80)})})
		}).At(7).JSON
	}))
}

func TestExpressionsFollowHCL(t *testing.T) {
	for want, value := range map[string]func() any{
		`"1"`: func() any { return tf.If(infra.True, infra.AnyOf(1), infra.AnyOf("a")) },
		`[1,"b",0,"","c"]`: func() any {
			loose := tf.Call[infra.Any]("jsondecode", `{"n": 1}`)
			return []any{
				tf.Get[infra.Number](loose, "n"), tf.GetOr(loose, "text", infra.Str("b")), tf.OneIf(infra.False),
				tf.OrElse(infra.Str(""), infra.Str("c")), tf.OrElse(tf.Null[infra.String](), infra.Str("c")),
			}
		},
		`[["a",1]]`: func() any { return tf.Call[infra.Any]("setproduct", []string{"a"}, []int{1}) },
		`{"a":2,"b":1}`: func() any {
			return tf.Expr[infra.Any]("merge([for k in _1 : {(k) = length(k)}]...).b > 0 ? {a = 2, b = _2} : {}", []string{"b"}, 1)
		},
		`["b"]`: func() any {
			return tf.For(map[string]int{"a": 1, "b": 2}, func(key infra.String, n infra.Number) (infra.String, infra.Bool) { return key, infra.Greater(n, 1) })
		},
	} {
		assert.Equal(t, want, valueOf(t, func(*infra.Scope) infra.String { return infra.JSONEncode(value()) }))
	}
}

func TestMistakesInHCLsFormsNameTheirLine(t *testing.T) {
	for want, declare := range map[string]func(*infra.Scope){
		"the required input Name is not set": func(s *infra.Scope) { site(s.Module("site"), siteInputs{}) },
		"the root scope has no inputs":       func(s *infra.Scope) { tf.Inputs(s, siteInputs{}, siteInputs{}) },
		"has a type that is not valid":       func(s *infra.Scope) { tf.Variable(s, "v", tf.Var[infra.Any]{Type: "set("}) },
		"can have no Default":                func(s *infra.Scope) { tf.Variable(s, "v", tf.Var[infra.Any]{DefaultFrom: "d", Optional: true}) },
		"the variable v is already declared": func(s *infra.Scope) { tf.Secret(s, "v"); infra.Variable(s, "v", infra.Var[infra.String]{}) },
		`there is no function "lenght"`:      func(s *infra.Scope) { infra.Export(s, "o", tf.Call[infra.Any]("lenght", "a")) }, //nolint:misspell // That is the mistake.
		"refers to var, which is none":       func(s *infra.Scope) { infra.Export(s, "o", tf.Expr[infra.Any]("var.x")) },
		"invalid expression":                 func(s *infra.Scope) { infra.Export(s, "o", tf.Expr[infra.Any]("1 +")) },
	} {
		_, err := synth.Synth(declare)
		require.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "values_test.go:")
	}
}
