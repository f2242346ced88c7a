package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/engine/planner"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// refreshFlag is Terraform's boolean flag, with two more values.
type refreshFlag planner.Refresh

var refreshValues = map[string]planner.Refresh{
	"true": planner.ReadAll, "1": planner.ReadAll, "yes": planner.ReadAll,
	"false": planner.ReadNone, "0": planner.ReadNone, "no": planner.ReadNone,
	"changed": planner.ReadChanged, "bulk": planner.ReadBulk,
}

// IsBool lets the flag stand without a value.
func (*refreshFlag) IsBool() bool { return true }

// Decode implements kong.MapperValue.
func (f *refreshFlag) Decode(ctx *kong.DecodeContext) error {
	next := ctx.Scan.Peek()
	if next.Type != kong.FlagValueToken && next.Value != "changed" && next.Value != "bulk" {
		*f = refreshFlag(planner.ReadAll)
		return nil
	}
	refresh, known := refreshValues[strings.ToLower(ctx.Scan.Pop().String())]
	if !known {
		return fmt.Errorf("expected true, false, changed or bulk, but got %q", next.String())
	}
	*f = refreshFlag(refresh)
	return nil
}

// slowPlan is the time from which a plan is worth a hint.
const slowPlan = 10 * time.Second

// refreshClock tells how much of the planning was spent with a read of a remote object under way.
type refreshClock struct {
	planning, reading time.Duration
	open              int
	last              time.Time
}

// timeRefresh has the command end with a hint if another way to refresh could help. The last of JSON events is always the result.
func (c *console) timeRefresh(r engine.Request) {
	if r.Refresh == planner.ReadAll && r.Mode == plan.Normal && c.events == nil {
		c.refresh = &refreshClock{}
	}
}

func (c *refreshClock) event(e plan.Event) {
	if e.Phase != plan.Planning {
		return
	}
	if elapsed := e.Time.Sub(c.last); e.Kind != plan.PhaseStarted {
		if c.planning += elapsed; c.open > 0 {
			c.reading += elapsed
		}
	}
	if c.last = e.Time; e.Step.Addr.Instance.Resource.Mode != addrs.Managed || e.Step.Provider.Source.Local() {
		return
	}
	switch e.Kind {
	case plan.StepStarted:
		c.open++
	case plan.StepFinished, plan.StepFailed:
		c.open--
	}
}

// hint is empty unless reading took most of a slow plan.
func (c *refreshClock) hint() string {
	if c.planning < slowPlan || c.reading <= c.planning/2 {
		return ""
	}
	return fmt.Sprintf("Reading objects took %.0f s of this plan's %.0f s: --refresh=changed reads only what would change, and --refresh=bulk reads some types in batches.",
		c.reading.Seconds(), c.planning.Seconds())
}
