package progress

import (
	"bytes"
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/tfformat"
)

// eventsVersion changes its first number only when a field is removed or changes its meaning.
const eventsVersion = "1.0"

// Events writes a run as JSON, one object a line. It holds no secret. Its methods may be called concurrently.
type Events struct {
	mu  sync.Mutex
	out io.Writer
}

// event is the union of all the types of event.
type event struct {
	Type    string    `json:"type"`
	Time    time.Time `json:"time"`
	Version string    `json:"version,omitempty"`
	Round   int       `json:"round,omitempty"`
	Phase   string    `json:"phase,omitempty"`
	Message string    `json:"message,omitempty"`

	Address         string   `json:"address,omitempty"`
	Deposed         string   `json:"deposed,omitempty"`
	PreviousAddress string   `json:"previous_address,omitempty"`
	Provider        string   `json:"provider,omitempty"`
	Action          string   `json:"action,omitempty"`
	Reason          string   `json:"reason,omitempty"`
	Importing       bool     `json:"importing,omitempty"`
	WaitsFor        []string `json:"waits_for,omitempty"`

	Step    int     `json:"step,omitempty"`
	ID      string  `json:"id,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	Done    *int    `json:"done,omitempty"`
	Total   int     `json:"total,omitempty"`

	Counts     *counts                `json:"counts,omitempty"`
	Deferred   int                    `json:"deferred,omitempty"`
	Succeeded  *bool                  `json:"succeeded,omitempty"`
	Outputs    map[string]outputValue `json:"outputs,omitempty"`
	Diagnostic *tfformat.Diagnostic   `json:"diagnostic,omitempty"`
}

type counts struct {
	Add     int `json:"add"`
	Change  int `json:"change"`
	Destroy int `json:"destroy"`
	Import  int `json:"import"`
	Move    int `json:"move"`
	Forget  int `json:"forget"`
}

type outputValue struct {
	Sensitive bool            `json:"sensitive"`
	Value     json.RawMessage `json:"value,omitempty"`
}

var (
	eventTypes = [...]string{
		plan.PhaseStarted: "phase_started", plan.PhaseEnded: "phase_ended", plan.StepStarted: "step_started",
		plan.StepFinished: "step_finished", plan.StepFailed: "step_failed", plan.StepSkipped: "step_skipped", plan.StepOutput: "step_output",
	}
	phaseNames = [...]string{plan.Planning: "plan", plan.Applying: "apply"}
)

// NewEvents starts the stream with its version.
func NewEvents(out io.Writer) *Events {
	s := &Events{out: out}
	s.write(event{Type: "version", Version: eventsVersion})
	return s
}

// write ignores errors: a run must not suffer from a reader that has gone.
func (s *Events) write(events ...event) {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	for _, e := range events {
		if e.Time.IsZero() {
			e.Time = time.Now()
		}
		e.Time = e.Time.UTC()
		_ = encoder.Encode(e)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, _ = lines.WriteTo(s.out)
}

// Event reports a phase or a step.
func (s *Events) Event(e plan.Event) {
	encoded := event{Type: eventTypes[e.Kind], Time: e.Time, Round: e.Round, Phase: phaseNames[e.Phase], Done: &e.Done, Total: e.Total, Message: e.Line}
	if step := e.Step; e.Kind != plan.PhaseStarted && e.Kind != plan.PhaseEnded {
		encoded.Step, encoded.Action, encoded.ID = step.ID, step.Action.String(), step.ObjectID
		encoded.Address, encoded.Deposed, encoded.Provider = step.Addr.Instance.String(), step.Addr.Deposed, step.Provider.String()
		if !step.Ended.IsZero() {
			encoded.Seconds = step.Ended.Sub(step.Started).Seconds()
		}
	}
	s.write(encoded)
}

// Plan reports the drift, the changes and the deferred work of a round, without their values.
func (s *Events) Plan(p *plan.Plan) {
	var events []event
	add := func(kind string, changes []*plan.Change) {
		for _, c := range changes {
			if !c.Visible() {
				continue
			}
			e := event{
				Type: kind, Round: p.Round, Address: c.Addr.Instance.String(), Deposed: c.Addr.Deposed,
				Provider: c.Provider.String(), Action: c.Action.String(), Reason: string(c.Reason), Importing: c.Import != nil,
			}
			if c.Moved() {
				e.PreviousAddress = c.MovedFrom.String()
			}
			events = append(events, e)
		}
	}
	add("drift", p.Drift)
	add("planned_change", p.Changes)
	for _, d := range p.Deferred {
		e := event{Type: "deferred", Round: p.Round, Address: d.Addr.String(), Provider: d.Provider.String(), Reason: string(d.Reason)}
		for _, r := range d.WaitsFor {
			e.WaitsFor = append(e.WaitsFor, r.String())
		}
		events = append(events, e)
	}
	s.write(append(events, event{Type: "plan_summary", Round: p.Round, Counts: new(counts(p.Counts())), Deferred: len(p.Deferred)})...)
}

// Diagnostics reports warnings and errors.
func (s *Events) Diagnostics(problems diag.List) {
	for _, d := range problems.Sorted() {
		s.write(event{Type: "diagnostic", Diagnostic: new(tfformat.DiagnosticOf(d))})
	}
}

// Notice reports a line about installing providers, waiting for a lock or stopping.
func (s *Events) Notice(line string) { s.write(event{Type: "notice", Message: line}) }

// Result ends the stream. Sensitive outputs have no value.
func (s *Events) Result(r *plan.Result, succeeded bool) {
	s.write(event{
		Type: "result", Round: r.Rounds, Succeeded: &succeeded, Counts: new(counts(r.Counts)),
		Deferred: len(r.Remaining), Outputs: outputValues(r.Outputs),
	})
}

func outputValues(outputs map[string]cty.Value) map[string]outputValue {
	encoded := make(map[string]outputValue, len(outputs))
	for name, value := range outputs {
		if value.ContainsMarked() {
			encoded[name] = outputValue{Sensitive: true}
		} else {
			encoded[name] = outputValue{Value: tfformat.AppendValue(nil, value)}
		}
	}
	return encoded
}
