package synthtest_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/providers/tls"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func program(s *infra.Scope) {
	pet := infra.Add(s, "name", random.Pet{Length: infra.Num(3), Keepers: infra.StrMap(map[string]string{"k": "v"})})
	first := infra.Add(s.Module("m"), "first", local.File{Filename: infra.Format("%d.txt", pet.Length), Content: pet.ID})
	infra.Add(s, "second", local.File{Filename: infra.Str("second"), Content: first.ContentMd5}, infra.DependsOn(pet))
	infra.ForEach(s, "each", pet.Keepers, func(_, _ infra.String) random.UUID { return random.UUID{} })
	infra.Add(s, "request", tls.CertRequest{PrivateKeyPem: infra.Str("hunter2"), DNSNames: infra.Strs("a", "b")})
}

type recorder struct{ strings.Builder }

func (*recorder) Helper()                             {}
func (*recorder) FailNow()                            { runtime.Goexit() }
func (r *recorder) Errorf(format string, args ...any) { fmt.Fprintf(r, format+"\n", args...) }

// failures returns what a check reports.
func failures(check func(*synthtest.Graph)) string {
	return reported(func(t synthtest.T) { check(synthtest.Synth(t, program)) })
}

const first, second, pet = "module.m.local_file.first", "local_file.second", "random_pet.name"

func TestAssertionsThatHold(t *testing.T) {
	g := synthtest.Synth(t, program)
	assert.True(t, g.AssertExists("module.m") && g.AssertAbsent("local_file.first") && g.AssertCount("local_file", 2) &&
		g.AssertEdge(second, "module.m") && g.AssertNoEdge(pet, second) && g.AssertPath(second, "provider.random") &&
		g.AssertParallel(first, "random_uuid.each") && g.AssertProvider(first, "local"))

	file := synthtest.Resource[local.File](g, first)
	assert.Equal(t, "3.txt", synthtest.Value(g, file.Filename))
	assert.Equal(t, []string{"random_pet.name.id"}, synthtest.References(file.Content))
	assert.False(t, synthtest.IsSet(file.Source))
	assert.InDelta(t, 3, synthtest.Value(g, synthtest.Resource[random.Pet](g, pet).Length), 0)
	assert.Equal(t, []string{`random_uuid.each["k"]`}, g.Instances("random_uuid.each"))

	request := synthtest.Resource[tls.CertRequest](g, "tls_cert_request.request")
	assert.Equal(t, "b", synthtest.Value(g, synthtest.Items(g, request.DNSNames)[1]))
	assert.Empty(t, synthtest.Items(g, request.URIs))
}

func TestFailuresShowWhatIsThereInstead(t *testing.T) {
	type G = *synthtest.Graph
	for want, check := range map[string]func(G){
		`random_uuid.each["k"] is declared`:                  func(g G) { g.AssertAbsent(`random_uuid.each["k"]`) },
		"The instances are:\n  random_uuid.each[":            func(g G) { g.AssertExists(`random_uuid.each["other"]`) },
		"write random_uuid.each, without a key":              func(g G) { g.AssertNoEdge(`random_uuid.each["k"]`, pet) },
		"is not declared. The program has:\n  " + first:      func(g G) { g.AssertExists("module.n.local_file.first") },
		"local_file.typo is not declared":                    func(g G) { g.AssertNoEdge(first, "local_file.typo") },
		"is declared at synthtest_test.go:":                  func(g G) { g.AssertAbsent(second) },
		"want 1 of local_file, found 2:\n  " + first:         func(g G) { g.AssertCount("local_file", 1) },
		"has no edge to provider.random. Its edges lead to:": func(g G) { g.AssertEdge(first, "provider.random") },
		"random_pet.name (content, synthtest_test.go:":       func(g G) { g.AssertNoEdge(first, pet) },
		"random_pet.name does not depend on":                 func(g G) { g.AssertPath(pet, first) },
		second + " -> " + first:                              func(g G) { g.AssertParallel("module.m", second) },
		"uses the provider local, not local.other":           func(g G) { g.AssertProvider(first, "local.other") },
		"references already imply":                           func(g G) { g.AssertNoWarnings() },
		"is a random.Pet, not a local.File":                  func(g G) { synthtest.Resource[local.File](g, pet) },
		"It refers to:\n  random_pet.name.id":                func(g G) { synthtest.Value(g, synthtest.Resource[local.File](g, first).Content) },
		"the value is unset":                                 func(g G) { synthtest.Value(g, infra.String{}) },
		"there is no random.ID to check":                     func(g G) { synthtest.AssertEach(g, func(string, random.ID) error { return nil }) },
		second + ": too open":                                func(g G) { synthtest.AssertEach(g, func(string, local.File) error { return errors.New("too open") }) },
	} {
		assert.Contains(t, failures(check), want)
	}
}

func TestInstancesAndVariables(t *testing.T) {
	type user struct {
		infra.Object
		Email, Team infra.String
	}
	program := func(s *infra.Scope) {
		users := infra.Variable(s, "users", infra.Var[infra.Map[user]]{})
		infra.ForEach(s, "card", users, func(login infra.String, u user) local.File {
			return local.File{Filename: login, Content: infra.Coalesce(u.Team, u.Email)}
		})
		infra.ForEach(s, "set", infra.KeySet(infra.Strs("a")), func(_, name infra.String) tls.CertRequest {
			return tls.CertRequest{PrivateKeyPem: name, Subject: infra.ListOf(tls.CertRequest_Subject{CommonName: infra.Upper(name)})}
		})
		infra.Count(s, "pet", 2, func(i infra.Number) random.Pet { return random.Pet{Length: infra.Plus(i, 1)} })
	}
	g := synthtest.Synth(t, program, synthtest.Vars(map[string]any{
		"users": map[string]map[string]string{"ann": {"email": "a@example.com"}, "bob": {"team": "ops"}},
	}))
	assert.True(t, g.AssertExists(`local_file.card["ann"]`) && g.AssertAbsent(`local_file.card["cy"]`) && g.AssertAbsent("random_pet.pet[2]"))
	assert.InDelta(t, 2, synthtest.Value(g, synthtest.Resource[random.Pet](g, "random_pet.pet[1]").Length), 0)
	subjects := synthtest.Items(g, synthtest.Resource[tls.CertRequest](g, `tls_cert_request.set["a"]`).Subject)
	assert.Equal(t, "A", synthtest.Value(g, subjects[0].CommonName))

	contents := map[string]string{}
	synthtest.AssertEach(g, func(address string, file local.File) error {
		contents[address] = synthtest.Value(g, file.Content)
		return nil
	})
	assert.Equal(t, map[string]string{`local_file.card["ann"]`: "a@example.com", `local_file.card["bob"]`: "ops"}, contents)

	for want, values := range map[string]map[string]any{`no variable "user"`: {"user": 1}, "map of object required": {"users": 1}} {
		assert.Contains(t, reported(func(t synthtest.T) { synthtest.Synth(t, program, synthtest.Vars(values)) }), want)
	}
}

func TestGoldenFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "golden")
	compare := func(g *synthtest.Graph) { g.AssertGolden(dir) }
	assert.Contains(t, failures(compare), "-update-golden")

	require.NoError(t, flag.Set("update-golden", "true"))
	assert.Empty(t, failures(compare))
	require.NoError(t, flag.Set("update-golden", "false"))
	assert.Empty(t, failures(compare))

	main := filepath.Join(dir, "main.tf")
	text, err := os.ReadFile(main)
	require.NoError(t, err)
	assert.NotContains(t, string(text), "hunter2")
	rewrite := func(old, replacement string) {
		require.NoError(t, os.WriteFile(main, []byte(strings.ReplaceAll(string(text), old, replacement)), 0o600))
	}
	rewrite("\n", "\r\n")
	assert.Empty(t, failures(compare))
	rewrite("length = 3", "length = 4")
	assert.Contains(t, failures(compare), "-  length = 4\n+  length = 3\n")
	rewrite("\n", "\n")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "stale.tf"), []byte("# stale\n"), 0o600))
	assert.Contains(t, failures(compare), "-# stale")
}
