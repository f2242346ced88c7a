//go:build acceptance

package hcl_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/internal/testing/twin"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/providers/tls"
	"github.com/corbel-iac/corbel/runtime/backend/local"
	"github.com/corbel-iac/corbel/synth"
)

func TestAcceptanceEphemeralValues(t *testing.T) {
	t.Parallel()
	twin.Check(t, twin.Stack{Vars: map[string]any{"pin": "1234"}, Program: func(s *infra.Scope) {
		pin := infra.Variable(s, "pin", infra.Var[infra.String]{Ephemeral: true})
		fallback := infra.Variable(s, "fallback", infra.Var[infra.String]{Ephemeral: true, Default: infra.Str("none")})
		password := infra.Open(s.Module("maker"), "password", random.EphemeralPassword{Length: infra.Num(12)}).Result
		infra.Configure(s, rec.Provider{Token: infra.If(infra.Applying(s), password, pin)})
		both := infra.Local(s, "both", infra.MapOf(map[string]infra.String{"user": infra.Str("admin"), "pin": pin}))
		infra.Add(s, "root", rec.Object{Name: both.Get("user"), Token: both.Get("pin"), Value: infra.JSONEncode(infra.EphemeralAsNull(both))})

		keys := infra.OpenEach(s, "key", infra.StrMap(map[string]string{"a": "ED25519"}), func(_, algorithm infra.String) tls.EphemeralPrivateKey {
			return tls.EphemeralPrivateKey{Algorithm: algorithm}
		})
		type made struct{ ID, Token infra.String }
		users := infra.CountModule(s, "user", 2, func(s *infra.Scope, i infra.Number) made {
			leases := infra.OpenCount(s, "lease", 1, func(infra.Number) rec.EphemeralLease {
				return rec.EphemeralLease{Name: infra.Format("lease%d", i), Value: infra.Format("%s%s%s", both.Get("pin"), fallback, password)}
			})
			token := infra.Format("%s%s", leases.At(0).Token, keys.Get("a").PrivateKeyPem)
			return made{infra.Add(s, "user", rec.Object{Name: infra.Format("user%d", i), Token: token}).ID, token}
		})
		infra.Add(s.Module("last"), "last", rec.Object{Name: users.At(0).ID, Token: users.At(1).Token})
	}})
}

func TestAcceptanceRepeatedSecretsStayHidden(t *testing.T) {
	t.Parallel()
	type outputs struct {
		infra.Object
		Host     infra.String
		Password infra.String `corbel:",sensitive"`
	}
	other := t.TempDir()
	twin.Apply(t, twin.Stack{Dir: other, Program: func(s *infra.Scope) {
		infra.ExportAll(s, outputs{Host: infra.Str("public-host"), Password: infra.Str("hush-of-another-stack")})
	}})
	tw := twin.New(t, twin.Stack{Program: func(s *infra.Scope) {
		read := infra.ReadStack[outputs](s, "other", local.New(local.Config{Path: filepath.Join(other, "terraform.tfstate")}))
		kept := infra.Add(s, "kept", terraform.Data{Input: infra.AnyOf(map[string]any{"host": read.Host, "password": read.Password})})
		again := infra.Add(s.Module("m"), "again", terraform.Data{Input: kept.Output.Get("password")})
		named := infra.Add(s, "named", rec.Object{Name: infra.Sensitive(infra.Str("hush-name")), Key: infra.As[infra.String](kept.Output.Get("host"))})
		infra.Add(s, "user", rec.Object{Name: infra.Str("user"), Key: named.ID, Value: infra.As[infra.String](again.Output)})
		// Only Corbel finds this copy, which must be no change to either engine.
		found := infra.Add(s, "found", rec.Object{Name: infra.Str("found"), Value: infra.Sensitive(infra.Str("quiet-value"))}).Output
		infra.Export(s, "found", infra.Add(s, "further", rec.Object{Name: infra.Str("further"), Key: found}).Key)
		infra.Export(s, "again", again.Output)
		infra.Export(s, "host", kept.Output.Get("host"))
	}})
	fresh := tw.Tofu.Run(t, "plan")
	assert.NotContains(t, fresh, "hush")
	assert.Contains(t, fresh, "public-host")

	assert.True(t, tw.CorbelApply().Outputs.Sensitive("found"))
	tw.TofuPlanIsEmpty()
	printed := tw.Tofu.Run(t, "output")
	assert.NotContains(t, printed, "hush")
	assert.Contains(t, printed, "public-host")
	tw.TofuDestroy()
	tw.TofuApply()
	tw.CorbelPlanIsEmpty()

	type untagged struct {
		infra.Object
		Password infra.String
	}
	_, err := synth.Synth(func(s *infra.Scope) { infra.ExportAll(s, untagged{Password: infra.Sensitive(infra.Str("hush"))}) })
	require.ErrorContains(t, err, `a secret reaches the output "password", but its field is not tagged`)
}
