//go:build unix

package endtoend

import (
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/providers/null"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/runtime"
)

const patience, glance = time.Minute, 10 * time.Millisecond

func newStack(t *testing.T, options runtime.Options, program func(*infra.Scope)) *runtime.Stack {
	t.Helper()
	stack, err := runtime.New(program, options)
	require.NoError(t, err)
	return stack
}

func saved(t *testing.T, stack *runtime.Stack) []string {
	t.Helper()
	addresses, err := stack.Resources(t.Context())
	require.NoError(t, err)
	return addresses
}

// marked returns the provider processes that have left a mark of one kind.
func marked(dir, kind string) []int {
	paths, _ := filepath.Glob(filepath.Join(dir, kind+"-*"))
	pids := make([]int, len(paths))
	for i, path := range paths {
		pids[i], _ = strconv.Atoi(strings.TrimPrefix(filepath.Base(path), kind+"-"))
	}
	return pids
}

func awaitHanging(t *testing.T, dir string) int {
	t.Helper()
	require.Eventually(t, func() bool { return len(marked(dir, "hanging")) == 1 }, patience, glance)
	return marked(dir, "hanging")[0]
}

// amongBystanders puts one act beside work on another provider and on another alias.
func amongBystanders(act string) func(*infra.Scope) {
	return func(s *infra.Scope) {
		north, south := infra.Alias(s, "north", Wild{}), infra.Alias(s, "south", Wild{})
		actor := infra.Add(s, "actor", Thing{Act: infra.Str(act)}, infra.Using(north))
		infra.Add(s, "dependent", files.File{Path: infra.Str("dependent"), Content: actor.Maker})
		first := infra.Add(s, "first", files.File{Path: infra.Str("first"), Content: infra.Str("1")})
		calm := infra.Add(s, "calm", Thing{Act: first.Checksum}, infra.Using(south))
		infra.Add(s, "last", files.File{Path: infra.Str("last"), Content: calm.Maker})
	}
}

var bystanders = []string{"files_file.first", "files_file.last", "wild_thing.calm"}

func TestPanicLeavesOtherProvidersWorkSaved(t *testing.T) {
	// With one slot the rest is certain to include work that starts after the crash.
	stack := newStack(t, runtime.Options{Dir: t.TempDir(), Parallelism: 1}, amongBystanders("panic"))
	_, err := stack.Apply(t.Context())
	for _, want := range []string{
		"isolation_test.go:", "wild_thing.actor", "provider wild.north crashed while creating wild_thing", "panic: the oven is on fire", "wild_test.go:",
	} {
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, bystanders, saved(t, stack))
}

func TestKilledProviderIsNamedAndItsCreateIsHeld(t *testing.T) {
	dir := t.TempDir()
	stack := newStack(t, runtime.Options{Dir: dir}, amongBystanders("hang"))
	done := make(chan error, 1)
	go func() {
		_, err := stack.Apply(t.Context())
		done <- err
	}()
	require.NoError(t, syscall.Kill(awaitHanging(t, dir), syscall.SIGKILL))
	assert.ErrorContains(t, <-done, "provider wild.north crashed while creating wild_thing (signal: killed)")
	assert.Equal(t, bystanders, saved(t, stack))

	stack = newStack(t, runtime.Options{Dir: dir}, amongBystanders("behave"))
	_, err := stack.Apply(t.Context())
	assert.ErrorContains(t, err, "wild_thing.actor is held", "the lost create may have made an object")
	result, err := stack.Apply(t.Context(), runtime.Replace("wild_thing.actor"))
	require.NoError(t, err)
	assert.Equal(t, 2, result.Added)
}

func TestBrokenPlanIsTheProvidersBugAndItsResultIsKept(t *testing.T) {
	dir := t.TempDir()
	stack := newStack(t, runtime.Options{Dir: dir}, amongBystanders("lie"))
	_, err := stack.Apply(t.Context())
	for _, want := range []string{"wild_thing.actor", "wild.north", "bug in the provider"} {
		assert.ErrorContains(t, err, want)
	}
	assert.ElementsMatch(t, append([]string{"wild_thing.actor"}, bystanders...), saved(t, stack))
	state, err := os.ReadFile(filepath.Join(dir, "terraform.tfstate"))
	require.NoError(t, err)
	assert.Contains(t, string(state), "something else")
}

func TestProviderThatCannotStartIsNamedAndCostsNothing(t *testing.T) {
	// The built-in provider has no process, so the short timeout cannot strike it.
	bystander := func(s *infra.Scope) { infra.Add(s, "kept", terraform.Data{}) }
	for want, test := range map[string]struct{ script, timeout string }{
		"provider null hung while starting":                    {"exec sleep 600", "2s"},
		"is not a Terraform provider":                          {"echo 'Usage: frob FILE'", "1m"},
		"provider null crashed while starting (exit status 3)": {"exit 3", "1m"},
	} {
		t.Run(want, func(t *testing.T) {
			t.Setenv("CORBEL_CACHE_DIR", t.TempDir())
			options := runtime.Options{Dir: t.TempDir(), PluginDir: t.TempDir()}
			_, err := newStack(t, options, bystander).Apply(t.Context())
			require.NoError(t, err)

			t.Setenv("CORBEL_PROVIDER_START_TIMEOUT", test.timeout)
			dir := filepath.Join(options.PluginDir, "registry.opentofu.org/hashicorp/null/3.3.0", goruntime.GOOS+"_"+goruntime.GOARCH)
			require.NoError(t, os.MkdirAll(dir, 0o700))
			script := "#!/bin/sh\necho 'my last words' >&2\n" + test.script
			require.NoError(t, os.WriteFile(filepath.Join(dir, "terraform-provider-null"), []byte(script), 0o700))
			stack := newStack(t, options, func(s *infra.Scope) {
				bystander(s)
				infra.Add(s, "new", null.Resource{})
			})
			_, err = stack.Apply(t.Context())
			assert.ErrorContains(t, err, want)
			assert.ErrorContains(t, err, "my last words")
			assert.Equal(t, []string{"terraform_data.kept"}, saved(t, stack))
		})
	}
}

func TestUsedAliasesGetAProcessToPlanAndOneToApply(t *testing.T) {
	const used, unused = 12, 5
	dir := t.TempDir()
	stack := newStack(t, runtime.Options{Dir: dir}, func(s *infra.Scope) {
		infra.Configure(s, Wild{Zone: infra.Str("unused")})
		makers := map[string]infra.String{}
		for i := range used + unused {
			zone := fmt.Sprint("zone", i)
			if alias := infra.Alias(s, zone, Wild{Zone: infra.Str(zone)}); i < used {
				makers[zone] = infra.Add(s, zone, Thing{Act: infra.Str("behave")}, infra.Using(alias)).Maker
			}
		}
		infra.Export(s, "makers", infra.MapOf(makers))
	})
	result, err := stack.Apply(t.Context())
	require.NoError(t, err)
	var makers map[string]string
	require.NoError(t, result.Outputs.Get("makers", &makers))
	require.Len(t, makers, used)

	var pids []int
	for zone, maker := range makers {
		pid, err := strconv.Atoi(strings.TrimPrefix(maker, zone+" "))
		require.NoError(t, err, "%s was made by %s", zone, maker)
		pids = append(pids, pid)
	}
	started := marked(dir, "started")
	assert.Subset(t, started, pids)
	assert.Len(t, started, 2*used+1, "one more gives the schema")
	for _, pid := range started {
		assert.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH, "the process has ended")
	}
}
