package progress

import (
	"strings"
	"time"

	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

var verbs = map[plan.Action]struct {
	during, noun string
	color        style.Color
}{
	plan.Create: {"creating", "Creation", style.Green},
	plan.Read:   {"reading", "Read", style.Cyan},
	plan.Update: {"modifying", "Modification", style.Yellow},
	plan.Delete: {"destroying", "Destruction", style.Red},
	plan.Forget: {"forgetting", "Removal from the state", style.Red},
}

// maxID is the length at which an object's ID is cut.
const maxID = 80

func started(step plan.Step) string {
	verb := verbs[step.Action].during
	return strings.ToUpper(verb[:1]) + verb[1:] + "..." + idOf(step)
}

func ended(palette style.Palette, e plan.Event) string {
	verb, took := verbs[e.Step.Action], " after "+style.Duration(e.Step.Ended.Sub(e.Step.Started))
	if e.Kind == plan.StepFailed {
		return palette.Paint(style.Bold+style.Red, verb.noun+" failed") + took
	}
	text := palette.Paint(verb.color, verb.noun+" complete") + took
	if e.Step.Action == plan.Delete {
		return text
	}
	return text + idOf(e.Step)
}

func idOf(step plan.Step) string {
	if step.ObjectID == "" {
		return ""
	}
	return " [id=" + style.Shorten(style.Escape(step.ObjectID), maxID) + "]"
}

func elapsed(since, now time.Time) string {
	return max(0, now.Sub(since)).Truncate(time.Second).String()
}
