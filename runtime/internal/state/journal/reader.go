package journal

import (
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

// Journal is what a run recorded.
type Journal struct {
	ID string
	// Lineage is the state's, or the one it was to get. Serial and digest tell which state the changes build on.
	Lineage string
	Serial  uint64
	digest  string

	Changes []state.Change
	// InFlight has the operations that began and did not end, in order.
	InFlight []state.Operation
	// made has the creates that gave an object.
	made []state.Operation
}

// Decode reads a journal, without its last record if that is torn. It returns nil if no record is whole.
func Decode(ctx context.Context, data []byte, keys keyring.Ring) (*Journal, error) {
	if int64(len(data)) > MaxSize {
		return nil, ErrTooLarge
	}
	records, err := payloads(data)
	switch {
	case len(records) == 0:
		return nil, err
	case isEncrypted(data):
		if err := decrypt(ctx, keys, records); err != nil {
			return nil, err
		}
	case !keys.ReadsPlain():
		return nil, keyring.About("the journal", keyring.ErrPlain)
	}
	r := &reader{Decoder: statefile.NewDecoder(), running: map[state.Operation]bool{}}
	for i, record := range records {
		if r.Reset(record); !utf8.Valid(record) {
			r.Failf("it is not UTF-8")
		}
		for range r.Elements() {
			r.add(r.entry())
		}
		if r.journal.ID == "" {
			r.Failf("the header is missing")
		}
		if r.Err() != nil {
			return nil, fmt.Errorf("the journal is damaged: line %d: %w", i+2, r.Err())
		}
	}
	for _, operation := range r.intents {
		if operation != nil {
			r.journal.InFlight = append(r.journal.InFlight, *operation)
		}
	}
	return &r.journal, nil
}

type reader struct {
	*statefile.Decoder
	journal Journal
	// intents has nil for each one that ended.
	intents []*state.Operation
	running map[state.Operation]bool
	sets    []*state.Dependencies
}

// entry has the members of every kind of entry.
type entry struct {
	header          Journal
	begin, end, set uint64
	operation       state.Operation
	own             []state.Dependency
	inherited       []*state.Dependencies
	change          state.Change
	dependencies    *state.Dependencies
}

func (r *reader) entry() (e entry) {
	for key := range r.Members() {
		switch string(key) {
		case "journal":
			e.header.ID = r.Text()
		case "lineage":
			e.header.Lineage = r.Text()
		case "serial":
			e.header.Serial = r.Uint()
		case "digest":
			e.header.digest = r.Text()
		case "begin":
			e.begin = r.Uint()
		case "operation":
			e.operation = r.Operation()
		case "end":
			e.end = r.Uint()
		case "set":
			e.set = r.Uint()
		case "own":
			e.own = r.Dependencies()
		case "inherits":
			for range r.Elements() {
				e.inherited = append(e.inherited, r.knownSet())
			}
		case "dependencies":
			e.dependencies = r.knownSet()
		case "put":
			e.change = r.put()
		case "remove":
			e.change = state.Remove(r.Address())
		case "output":
			e.change.OutputName = r.Text()
		case "value":
			e.change.Output = r.Output()
		default:
			r.Failf("unknown key")
		}
	}
	return e
}

func (r *reader) knownSet() *state.Dependencies {
	number := r.Uint()
	if number == 0 || number > uint64(len(r.sets)) {
		r.Failf("set %d is not defined", number)
		return nil
	}
	return r.sets[number-1]
}

func (r *reader) put() state.Change {
	instances := r.Resource().Instances
	if len(instances) != 1 {
		r.Failf("expected one object, found %d", len(instances))
		return state.Change{}
	}
	return state.Put(instances[0].Addr, instances[0].Object)
}

func (r *reader) add(e entry) {
	switch {
	case r.journal.ID == "":
		if r.journal = e.header; e.header.ID == "" || e.header.Lineage == "" {
			r.Failf("the header is missing")
		}
	case e.begin == uint64(len(r.intents)+1) && e.operation.Action != "":
		r.intents = append(r.intents, new(e.operation))
		r.running[e.operation] = true
	case e.end > 0 && e.end <= uint64(len(r.intents)):
		if operation := r.intents[e.end-1]; operation != nil {
			delete(r.running, *operation)
		}
		r.intents[e.end-1] = nil
	case e.set == uint64(len(r.sets)+1):
		r.sets = append(r.sets, state.NewDependencies(e.own, e.inherited...))
	case e.change.OutputName != "":
		r.journal.Changes = append(r.journal.Changes, state.SetOutput(e.change.OutputName, e.change.Output))
	case e.change.Addr.Instance.Resource.Type != "" && e.change.Output == nil:
		if e.change.Object != nil {
			e.change.Object.Dependencies = e.dependencies
			if create := (state.Operation{Action: state.Create, Addr: e.change.Addr}); r.running[create] {
				r.journal.made = append(r.journal.made, create)
			}
		}
		r.journal.Changes = append(r.journal.Changes, e.change)
	default:
		r.Failf("an entry is out of place")
	}
}
