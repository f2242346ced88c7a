package synthtest_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

// pets declares a pet for each name, and then the moves, as pairs of addresses.
func pets(names []string, moves ...string) func(*infra.Scope) {
	return func(s *infra.Scope) {
		for _, name := range names {
			infra.Add(s, name, random.Pet{})
		}
		for i := 0; i < len(moves); i += 2 {
			infra.Moved(s, moves[i], moves[i+1])
		}
	}
}

func TestARefactorKeepsItsAddresses(t *testing.T) {
	counted := func(n int) func(*infra.Scope) {
		return func(s *infra.Scope) { infra.Count(s, "a", n, func(infra.Number) random.Pet { return random.Pet{} }) }
	}
	keyed := func(module, key string) func(*infra.Scope) {
		return func(s *infra.Scope) {
			infra.ForEachModule(s, module, infra.KeySet(infra.Strs(key)), func(s *infra.Scope, _, _ infra.String) struct{} {
				pets([]string{"a"})(s)
				return struct{}{}
			})
			if module != "m" {
				infra.Moved(s, "module.m", "module."+module)
			}
		}
	}
	a, b, both := []string{"a"}, []string{"b"}, []string{"a", "b"}
	for name, c := range map[string]struct {
		before, after func(*infra.Scope)
		failure       string
	}{
		"an addition":         {pets(a), pets(both), ""},
		"a forgotten Moved":   {pets(a), pets(b), "would destroy:\n  random_pet.a\nIt would create:\n  random_pet.b\n"},
		"a chain of moves":    {pets(a), pets(b, "random_pet.a", "random_pet.c", "random_pet.c", "random_pet.b"), ""},
		"a move to nowhere":   {pets(a), pets(b, "random_pet.a", "random_pet.c"), "random_pet.a, which is moved to random_pet.c"},
		"a move onto another": {pets(both), pets(b, "random_pet.a", "random_pet.b"), "it cannot move to random_pet.b"},
		"an implied move":     {pets(a), counted(2), ""},
		"a lower count":       {counted(2), counted(1), "would destroy:\n  random_pet.a[1]\n"},
		"a Forget":            {pets(a), func(s *infra.Scope) { infra.Forget(s, "random_pet.a") }, ""},
		"a moved module":      {keyed("m", "x"), keyed("n", "x"), ""},
		"another key":         {keyed("m", "x"), keyed("m", "y"), `module.m["x"].random_pet.a`},
		"unknown instances":   {zoned, zoned, "need a provider"},
	} {
		report := reported(func(t synthtest.T) { synthtest.Synth(t, c.after).AssertKeeps(synthtest.Synth(t, c.before)) })
		assert.Contains(t, report, c.failure, name)
		assert.Equal(t, c.failure == "", report == "", "%s: %s", name, report)
	}
}

func TestAListOfAddresses(t *testing.T) {
	file := filepath.Join(t.TempDir(), "testdata", "addresses.txt")
	check := func(update string, program func(*infra.Scope)) string {
		require.NoError(t, flag.Set("update-golden", update))
		defer func() { require.NoError(t, flag.Set("update-golden", "false")) }()
		return reported(func(t synthtest.T) { synthtest.Synth(t, program).AssertAddresses(file) })
	}
	old, renamed := pets([]string{"a"}), pets([]string{"b"}, "random_pet.a", "random_pet.b")
	assert.Contains(t, check("false", old), "missing or out of date")
	assert.Empty(t, check("true", old))
	assert.Contains(t, check("true", pets([]string{"b"})), "would destroy:\n  random_pet.a")
	assert.Empty(t, check("false", old), "an update must not drop a lost address")
	assert.Contains(t, check("false", renamed), "no address is lost")
	assert.Empty(t, check("true", renamed))
	assert.Empty(t, check("false", renamed))

	require.NoError(t, os.WriteFile(file, []byte("\ufeffrandom_pet.a\r\n\r\ndata.local_file.x\r\n"), 0o600))
	assert.Empty(t, check("false", old))
	require.NoError(t, os.WriteFile(file, []byte("random_pet.a\n<<<<<<< HEAD\n"), 0o600))
	assert.Contains(t, check("true", old), "addresses.txt:2: ")
}
