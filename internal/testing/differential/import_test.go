//go:build acceptance

package differential

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/runtime"
)

// The provider assumes that an imported password may hold special characters. Its ID is the password itself.
func TestAcceptanceImportedPasswordWithOtherSettingsIsReplacedUnseen(t *testing.T) {
	const password = "hunter2hunter2"
	t.Setenv("CORBEL_CACHE_DIR", lab.CacheDir(t))
	for name, declared := range map[string]bool{"declared": true, "by command": false} {
		t.Run(name, func(t *testing.T) {
			stack, err := runtime.New(func(s *infra.Scope) {
				db := infra.Add(s, "db", random.Password{Length: infra.Num(len(password)), Special: infra.False})
				if declared {
					infra.Import(s, db, password)
				}
			}, runtime.Options{Dir: t.TempDir(), PluginDir: lab.Mirror(t)})
			require.NoError(t, err)
			if !declared {
				require.NoError(t, stack.Import(t.Context(), "random_password.db", password))
			}
			plan, err := stack.Plan(t.Context())
			require.NoError(t, err)

			text := plan.String()
			assert.Contains(t, text, "must be replaced")
			assert.Regexp(t, `special\s+= true -> false # forces replacement`, text)
			assert.NotContains(t, text, password)
		})
	}
}
