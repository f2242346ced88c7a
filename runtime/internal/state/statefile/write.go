package statefile

import (
	"cmp"
	"io"

	"github.com/go-faster/jx"

	"github.com/corbel-iac/corbel/internal/compat"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Corbel's own keys. Other tools ignore them, and drop them when they write.
const (
	interruptedKey    = "corbel_interrupted"
	journalKey        = "corbel_journal"
	preventDestroyKey = "corbel_prevent_destroy"
	providerKey       = "corbel_provider"
)

// Write encodes a state as it goes. The same state always gives the same bytes.
func Write(w io.Writer, s *state.State) error {
	s = withGuard(s)
	e := &Encoder{JSON: jx.NewStreamingEncoder(w, 256<<10), indented: true, settingsNames: map[state.Settings]string{}}
	e.JSON.SetIdent(2)
	e.JSON.ObjStart()
	e.Uint("version", version)
	e.Text("terraform_version", cmp.Or(s.TerraformVersion, compat.TerraformVersion))
	e.Uint("serial", s.Serial)
	e.Text("lineage", s.Lineage)
	object(e, "outputs", s.Outputs, e.Output)
	Array(e, "resources", resourcesOf(s), e.Resource)
	e.settingsTable()
	e.extra(s.Extra, topDepth)
	if len(s.Interrupted) > 0 {
		Array(e, interruptedKey, s.Interrupted, e.Operation)
	}
	e.Text(journalKey, s.Journal)
	e.JSON.ObjEnd()
	e.JSON.RawStr("\n")
	return cmp.Or(e.JSON.Close(), e.Err)
}

func resourcesOf(s *state.State) []Resource {
	instances := make([]Instance, len(s.Objects))
	for i, addr := range s.Addresses() {
		instances[i] = Instance{addr, s.Objects[addr]}
	}
	var resources []Resource
	for len(instances) > 0 {
		addr, count := instances[0].Addr.Instance.Resource, 1
		for count < len(instances) && instances[count].Addr.Instance.Resource == addr {
			count++
		}
		resources = append(resources, Resource{instances[:count], s.ResourceExtra[addr]})
		instances = instances[count:]
	}
	return resources
}
