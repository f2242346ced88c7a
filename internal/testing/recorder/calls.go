package recorder

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
)

// Op is a kind of call.
type Op string

// The calls that are recorded.
const (
	Configure Op = "configure"
	Plan      Op = "plan"
	Read      Op = "read"
	Create    Op = "create"
	Update    Op = "update"
	Delete    Op = "delete"
	Import    Op = "import"
	Lookup    Op = "lookup"
	Open      Op = "open"
	Renew     Op = "renew"
	Close     Op = "close"
)

// Call is one entry of the log. Each call has two: its start, and then its end with Done set.
type Call struct {
	Op Op
	// Host is UnknownHost if the provider was configured with an unknown one.
	Host string
	// Name is the object's, and is empty for Configure and Import. ID is empty at the start of a Create.
	Name, ID string `json:",omitempty"`
	// Token is the setting that a Configure was given.
	Token        string `json:",omitempty"`
	Done, Failed bool   `json:",omitempty"`
}

// Fault alters the calls that it matches.
type Fault struct {
	Op Op
	// Name and ID match any object when they are empty.
	Name, ID string
	// Delay passes first. Hold then blocks the call for as long as the fault is set. Stopping the provider ends both.
	Delay time.Duration
	Hold  bool
	// Stubborn makes Delay and Hold outlast a request to stop.
	Stubborn bool
	// Fail returns an error, and Crash ends the process.
	Fail, Crash bool
	// Late moves all of that to after the call has had its effect. A Create that fails late leaves a tainted object.
	Late bool
}

// SetFaults replaces the faults. They last until it is called again.
func (w World) SetFaults(faults ...Fault) error { return w.write(w.path("faults.json"), faults) }

// Calls returns the log, in order.
func (w World) Calls() ([]Call, error) {
	content, err := os.ReadFile(w.path("calls.jsonl"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var calls []Call
	for line := range bytes.Lines(content[:bytes.LastIndexByte(content, '\n')+1]) {
		var call Call
		if err := json.Unmarshal(line, &call); err != nil {
			return nil, err
		}
		calls = append(calls, call)
	}
	return calls, nil
}

// Changes lists the creates, updates and deletes that succeeded, in order, such as "create a-1".
func (w World) Changes() ([]string, error) {
	calls, err := w.Calls()
	var changes []string
	for _, call := range calls {
		if call.Done && !call.Failed && (call.Op == Create || call.Op == Update || call.Op == Delete) {
			changes = append(changes, string(call.Op)+" "+call.ID)
		}
	}
	return changes, err
}

// ClearCalls empties the log.
func (w World) ClearCalls() error { return os.RemoveAll(w.path("calls.jsonl")) }

func (w World) record(call Call) error {
	line, err := json.Marshal(call)
	if err = errors.Join(err, os.MkdirAll(string(w), 0o700)); err != nil {
		return err
	}
	log, err := os.OpenFile(w.path("calls.jsonl"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = log.Write(append(line, '\n'))
	return errors.Join(err, log.Close())
}

// perform logs a call around its effect, which may fill in the ID, and lets the faults strike.
func (w World) perform(ctx context.Context, call Call, effect func(*Call) error) error {
	err := w.record(call)
	if err == nil {
		err = w.strike(ctx, call, false)
	}
	if err == nil {
		err = effect(&call)
	}
	if err == nil {
		err = w.strike(ctx, call, true)
	}
	call.Done, call.Failed = true, err != nil
	return errors.Join(err, w.record(call))
}

func (w World) strike(ctx context.Context, call Call, late bool) error {
	for {
		faults, err := load[[]Fault](w.path("faults.json"))
		i := slices.IndexFunc(faults, func(f Fault) bool {
			return f.Op == call.Op && f.Late == late && (f.Name == "" || f.Name == call.Name) && (f.ID == "" || f.ID == call.ID)
		})
		if i < 0 {
			return err
		}
		fault := faults[i]
		if fault.Stubborn {
			ctx = context.WithoutCancel(ctx)
		}
		if fault.Hold {
			fault.Delay += 10 * time.Millisecond
		}
		switch err := sleep(ctx, fault.Delay); {
		case err != nil:
			return err
		case fault.Hold:
		case fault.Crash:
			panic("injected crash")
		case fault.Fail:
			return fmt.Errorf("injected failure: %s %s", call.Op, call.Name)
		default:
			return nil
		}
	}
}

func sleep(ctx context.Context, delay time.Duration) error {
	if delay <= 0 {
		return nil
	}
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
