package progress

import (
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

func begin(d *Display, id int, name string) plan.Step {
	step := plan.Step{ID: id, Addr: addrs.Resource{Type: "x", Name: name}.Instance(addrs.NoKey).Current(), Action: plan.Create, Started: time.Now()}
	d.Event(plan.Event{Kind: plan.StepStarted, Phase: plan.Applying, Total: 30, Step: step})
	return step
}

func TestAPipeGetsPlainLinesAndReminders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		d := New(&out, false, nil)
		d.Event(plan.Event{Kind: plan.PhaseStarted, Phase: plan.Applying, Time: time.Now()})
		step := begin(d, 1, "a")
		time.Sleep(25 * time.Second)
		step.Ended, step.ObjectID = time.Now(), "i\x1b-1"
		d.Event(plan.Event{Kind: plan.StepFinished, Phase: plan.Applying, Step: step})
		d.Close()
		assert.Equal(t, `x.a: Creating...
x.a: Still creating... [10s elapsed]
x.a: Still creating... [20s elapsed]
x.a: Creation complete after 25s [id=i\x1b-1]
`, out.String())
	})
}

func TestTheLiveStatusFitsTheScreenAndIsErased(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {40, 8}, {12, 3}, {1, 1}} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			d := New(&out, false, func() (int, int) { return size[0], size[1] })
			d.Event(plan.Event{Kind: plan.PhaseStarted, Phase: plan.Applying, Time: time.Now()})
			for i := range 30 {
				begin(d, i+1, strings.Repeat("東", 3*i)+strconv.Itoa(i))
			}
			time.Sleep(tick + tick/2)
			d.Close()

			status, erased, _ := strings.Cut(out.String(), "\r")
			lines := strings.Split(strings.TrimSuffix(status, "\n"), "\n")
			assert.Equal(t, string(erase(len(lines))), "\r"+erased)
			assert.LessOrEqual(t, len(lines), size[1])
			for _, line := range lines {
				assert.Less(t, style.Cells(line), size[0], line)
			}
			if size[0] == 80 {
				assert.Equal(t, "⠙ creating x.0 0s", lines[0])
				assert.Equal(t, []string{"  and 20 more", strings.Repeat("░", barCells) + " Applying: 0 of 30 done, 0s elapsed"}, lines[maxListed:])
			}
		})
	}
}
