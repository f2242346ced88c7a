//go:build acceptance

package tf_test

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/provider/bundled"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/runtime"
)

// peers runs both engines in one directory.
type peers struct {
	t    *testing.T
	dir  string
	tofu lab.Tofu
	// declare is Corbel's program.
	declare func(*infra.Scope)
}

// mirror holds the recorder and the lab's providers, under OpenTofu's host.
var mirror string

func TestMain(m *testing.M) {
	os.Exit(lab.Main(m, func(t lab.T) {
		mirror = lab.OpenTofuMirror(t)
		err := errors.Join(os.Setenv("CORBEL_CACHE_DIR", lab.CacheDir(t)), os.Setenv("CORBEL_PROVIDER_START_TIMEOUT", "5m"),
			bundled.WriteMirror(mirror, bundled.All()))
		if err != nil {
			t.Fatalf("%v", err)
		}
	}))
}

func newPeers(t *testing.T, dir string, declare func(*infra.Scope)) *peers {
	return &peers{t, dir, lab.Tofu{Dir: dir, Mirrors: []string{mirror}}, declare}
}

func (p *peers) corbel() *runtime.Stack {
	p.t.Helper()
	stack, err := runtime.New(p.declare, runtime.Options{Dir: p.dir, PluginDir: mirror, AllowRealState: true})
	require.NoError(p.t, err)
	return stack
}

// planned is what the two engines must agree on.
type planned struct {
	ResourceChanges []struct {
		Address         string
		PreviousAddress string `json:"previous_address"`
		ActionReason    string `json:"action_reason"`
		Change          change
	} `json:"resource_changes"`
	OutputChanges map[string]change `json:"output_changes"`
	Configuration struct {
		RootModule map[string]any `json:"root_module"`
	}
}

type change struct {
	Actions         []string
	Before, After   any
	AfterUnknown    any `json:"after_unknown"`
	BeforeSensitive any `json:"before_sensitive"`
	AfterSensitive  any `json:"after_sensitive"`
	ReplacePaths    any `json:"replace_paths"`
	Importing       any
}

func decode[T any](t *testing.T, text []byte) (decoded T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(text, &decoded))
	return decoded
}

// changes is by address, since the order of a plan's list means nothing.
func (p planned) changes() map[string]any {
	changes := map[string]any{}
	for _, c := range p.ResourceChanges {
		// OpenTofu lists ephemeral resources, as docs/cli.md says.
		if c.Change.Actions[0] != "open" {
			changes[c.Address] = c
		}
	}
	for name, c := range p.OutputChanges {
		changes["output."+name] = c
	}
	return changes
}

// pending lists the addresses that would change.
func (p planned) pending() (addresses []string) {
	for _, c := range p.ResourceChanges {
		if c.Change.Actions[0] != "no-op" || c.Change.Importing != nil {
			addresses = append(addresses, c.Address)
		}
	}
	for name, c := range p.OutputChanges {
		if c.Actions[0] != "no-op" {
			addresses = append(addresses, "output."+name)
		}
	}
	slices.Sort(addresses)
	return addresses
}

// tofuPlan leaves the plan in the file "planned".
func (p *peers) tofuPlan() planned {
	p.t.Helper()
	p.tofu.Run(p.t, "plan", "-out=planned")
	return decode[planned](p.t, []byte(p.tofu.Run(p.t, "show", "-json", "planned")))
}

func (p *peers) corbelPlan() planned {
	p.t.Helper()
	plan, err := p.corbel().Plan(p.t.Context())
	require.NoError(p.t, err)
	text, err := plan.JSON()
	require.NoError(p.t, err)
	return decode[planned](p.t, text)
}

func (p *peers) corbelApply() {
	p.t.Helper()
	_, err := p.corbel().Apply(p.t.Context())
	require.NoError(p.t, err)
}

func same(t *testing.T, what string, tofu, corbel any) {
	t.Helper()
	if difference := cmp.Diff(tofu, corbel); difference != "" {
		t.Errorf("%s (-OpenTofu +Corbel):\n%s", what, difference)
	}
}
