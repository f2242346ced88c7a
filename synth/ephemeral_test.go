package synth_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/synth"
)

func TestEphemeralValuesAreRefusedWhereTheyWouldBeStored(t *testing.T) {
	name := infra.Str("a")
	type login struct{ User, Password infra.String }
	for want, use := range map[string]func(*infra.Scope, infra.String){
		`rec_object.a.* value: .*not write-only\n\s*It comes from ephemeral.rec_lease.l \(\S+_test.go:\d+\)\n\s+through local.url \(\S+_test.go:\d+\)`: func(s *infra.Scope, token infra.String) {
			infra.Add(s, "a", rec.Object{Name: name, Value: infra.Local(s, "url", infra.Format("db://%s@host", token))})
		},
		`secret: .*not write-only`: func(s *infra.Scope, token infra.String) {
			infra.Add(s, "a", rec.Object{Name: name, Secret: infra.Nonsensitive(token)})
		},
		`settings: .*not write-only`: func(s *infra.Scope, token infra.String) {
			infra.Add(s, "a", rec.Object{Name: name, Settings: &rec.Object_Settings{Pin: token}})
		},
		`rule.note: .*not write-only`: func(s *infra.Scope, token infra.String) {
			infra.Add(s, "a", rec.Object{Name: name, Rule: infra.ListOf(rec.Object_Rule{Port: infra.Num(1), Note: token})})
		},
		`label: .*not write-only`: func(s *infra.Scope, token infra.String) {
			infra.Add(s, "a", rec.Object{Name: name, Label: infra.When(token.Is("x"), infra.ListOf(rec.Object_Label{Text: name}))})
		},
		`a data source`: func(s *infra.Scope, token infra.String) { infra.Read(s, "a", rec.DataLookup{Name: token}) },
		`an import`: func(s *infra.Scope, token infra.String) {
			infra.Import(s, infra.Add(s, "a", rec.Object{Name: name}), infra.Nonsensitive(token))
		},
		`count: .*decides the instances\n.*terraform.applying`: func(s *infra.Scope, _ infra.String) {
			infra.Count(s, "a", infra.If(infra.Applying(s), infra.Num(1), infra.Num(0)), func(infra.Number) rec.Object { return rec.Object{Name: name} })
		},
		`an output.*\n.*var.pin`: func(s *infra.Scope, _ infra.String) {
			infra.Export(s, "pin", infra.Variable(s, "pin", infra.Var[infra.String]{Ephemeral: true}))
		},
		`an output.*\n.*\n.*through module.m.output.password`: func(s *infra.Scope, token infra.String) {
			logins := infra.CountModule(s, "m", 1, func(*infra.Scope, infra.Number) login { return login{name, token} })
			infra.Export(s, "password", logins.At(0).Password)
		},
		"": func(s *infra.Scope, token infra.String) {
			both := infra.Local(s, "both", infra.MapOf(map[string]infra.String{"user": name, "password": token}))
			logins := infra.CountModule(s, "m", 1, func(*infra.Scope, infra.Number) login { return login{name, token} })
			infra.Add(s, "a", rec.Object{Name: both.Get("user"), Key: logins.At(0).User, Token: both.Get("password"), Tags: infra.EphemeralAsNull(both)},
				infra.Precondition(infra.Not(token.Is("")), "There is no token."))
		},
	} {
		_, err := synth.Synth(func(s *infra.Scope) { use(s, infra.Open(s, "l", rec.EphemeralLease{Name: name}).Token) })
		if want == "" {
			assert.NoError(t, err)
		} else if assert.Error(t, err, want) {
			assert.Regexp(t, want, err.Error())
		}
	}
}

func TestLoadedModulesMustDeclareWhatIsEphemeral(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "m"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "m", "main.tf"), []byte(`variable "plain" {}
variable "fleeting" { ephemeral = true }
output "plain" { value = [for c in split("", var.fleeting) : c] }
output "fleeting" {
  value     = "text"
  ephemeral = true
}`), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(`module "m" {
  source   = "./m"
  plain    = tofu.applying
  fleeting = "text"
}
output "whole" { value = module.m }
output "declared" {
  value     = 1
  ephemeral = true
}`), 0o600))
	_, err := synth.Synth(func(s *infra.Scope) { tf.Include(s, ".") }, synth.Dir(dir))
	require.Error(t, err)
	for _, want := range []string{
		`main.tf:3: module.m.var.plain: .*ephemeral = true\n.*terraform.applying`,
		`main.tf:3: module.m.output.plain: .*ephemeral = true\n.*module.m.var.fleeting`,
		`main.tf:6: output.whole: .*an output.*\n.*module.m.output.fleeting`,
		`main.tf:7: an output of the root module cannot be ephemeral`,
	} {
		assert.Regexp(t, want, err.Error())
	}
}
