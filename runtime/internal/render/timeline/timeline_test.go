package timeline

import (
	"encoding/xml"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

func at(second int) time.Time { return time.Unix(int64(1000+second), 0) }

func step(id int, key string, start, end, waitedFor int) plan.Step {
	return plan.Step{
		ID: id, Addr: addrs.Resource{Type: "x", Name: "r"}.Instance(addrs.StringKey(key)).Current(), Action: plan.Create,
		Ready: at(start), Started: at(start), Ended: at(end), WaitedFor: waitedFor,
	}
}

// round takes its steps in the order that they end.
func round(r *Recorder, start int, steps ...plan.Step) {
	r.Event(plan.Event{Kind: plan.PhaseStarted, Phase: plan.Applying, Time: at(start)})
	for _, s := range steps {
		r.Event(plan.Event{Kind: plan.StepFinished, Phase: plan.Applying, Step: s})
	}
	r.Event(plan.Event{Kind: plan.PhaseEnded, Phase: plan.Applying})
}

// texts returns the picture's texts by their class.
func texts(t *testing.T, r *Recorder) map[string][]string {
	t.Helper()
	var svg struct {
		Texts []struct {
			Class string `xml:"class,attr"`
			Text  string `xml:",chardata"`
		} `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal(r.SVG(), &svg))
	byClass := map[string][]string{}
	for _, text := range svg.Texts {
		byClass[text.Class] = append(byClass[text.Class], text.Text)
	}
	return byClass
}

func TestTheCriticalPathSpansRoundsAndSkipsTheWaitBetween(t *testing.T) {
	var r Recorder
	round(&r, 0, step(1, "a", 0, 2, 0), step(2, "side", 0, 4, 0), step(3, "b", 2, 7, 1))
	round(&r, 600, step(4, "quick", 600, 601, 0), step(5, "c", 600, 603, 0))
	found := texts(t, &r)
	assert.Equal(t, []string{"5 steps in 10s"}, found["title"])
	assert.Equal(t, []string{`x.r["a"]`, `x.r["b"]`, `x.r["c"]`}, found["strong"])
	assert.Equal(t, []string{`x.r["side"]`, `x.r["quick"]`}, found[""])
	assert.Subset(t, found["faint"], []string{"Critical path: 3 steps, running for 10s.", "round 2"})
}

func TestParallelismIsBlamedOnlyIfItWasReached(t *testing.T) {
	late := step(3, "late", 2, 4, 0)
	late.Ready = at(0)
	for parallelism, blame := range map[int]string{0: "", 2: " The run reached its --parallelism of 2.", 3: ""} {
		r := Recorder{Parallelism: parallelism}
		round(&r, 0, step(1, "a", 0, 2, 0), step(2, "b", 0, 3, 0), late)
		assert.Contains(t, texts(t, &r)["faint"], "Critical path: 1 step, running for 2s and waiting 2s to start."+blame)
	}
}

func TestAddressesStayText(t *testing.T) {
	var r Recorder
	round(&r, 0, step(1, "</text><a>&\x00", 0, 1, 0))
	assert.Equal(t, []string{`x.r["</text><a>&\u0000"]`}, texts(t, &r)["strong"])
}

func TestManyStepsShareLanes(t *testing.T) {
	var r Recorder
	var steps []plan.Step
	for i := range 1000 {
		steps = append(steps, step(i+1, strconv.Itoa(i), i/10, i/10+1, max(0, i-9)))
	}
	round(&r, 0, steps...)
	assert.Equal(t, 10, r.arrange())
	assert.Contains(t, texts(t, &r)["faint"], "and 70 more")
}

func TestAnEmptyRunIsAPictureToo(t *testing.T) {
	var r Recorder
	round(&r, 0)
	assert.Equal(t, []string{"No step ran"}, texts(t, &r)["title"])
}
