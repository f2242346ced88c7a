//go:build acceptance

package differential

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// judgedFloor is the least share of steps, in percent, in which OpenTofu must judge every object.
// A change that pushed steps into a departure would otherwise pass.
const judgedFloor = 95

// tally counts the steps by how they went, so that a run shows how much it proved.
type tally struct {
	mu            sync.Mutex
	steps, judged int
	counts        map[string]int
}

func (c *tally) add(v *verdict) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.steps++; v.whole() {
		c.judged++
	}
	switch {
	case v.refusal != "":
		c.counts["steps that one engine refused for "+v.refusal]++
	case v.excused:
		c.counts["steps judged but for the objects around "+v.departure]++
	case v.ours.plan == nil:
		c.counts["steps that both refused"]++
	case v.ours.err != nil:
		c.counts["steps that failed alike"]++
	default:
		c.counts["steps that succeeded alike"]++
	}
	for _, allowance := range v.allowed {
		c.counts["records that differ as allowed: "+allowance]++
	}
	for _, line := range v.theirs.actions {
		if c.counts["planned actions"]++; strings.Contains(line, "].") {
			c.counts["planned actions in keyed modules"]++
		}
	}
}

func (c *tally) conclude(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(c.counts)) {
		t.Logf("%6d %s", c.counts[name], name)
	}
	t.Logf("OpenTofu judged all of %d steps out of %d", c.judged, c.steps)
	// Fewer sequences serve to look into one seed, and their share says little.
	if *sequences == 0 || *sequences >= 100 {
		assert.GreaterOrEqual(t, 100*c.judged, judgedFloor*c.steps, "OpenTofu judged under %d%% of the steps", judgedFloor)
	}
}
