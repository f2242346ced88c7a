// Package plan holds what a run means to do and what it reports while doing
// it. A plan can be rendered and saved without starting a provider.
//
// Values carry marks.Sensitive marks wherever they must not be shown.
package plan

import (
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Mode is what a plan aims at.
type Mode uint8

// The modes.
const (
	// Normal makes the objects match the program.
	Normal Mode = iota
	// Destroy deletes the objects.
	Destroy
	// RefreshOnly makes the state match the objects.
	RefreshOnly
)

// Plan is one round of work. Its slices are sorted by address or name.
type Plan struct {
	Mode Mode
	// Round counts from 1. Later rounds plan what earlier ones deferred.
	Round             int
	Created           time.Time
	Targets, Excludes []addrs.Target
	// Variables has a value for each variable of the program. An ephemeral one is unknown if it was given, and else absent.
	Variables map[string]cty.Value
	// FromArguments names the variables whose values the command line gave.
	FromArguments []string
	Basis         Basis
	// Caution says what another run was doing while the plan was made without the lock.
	Caution string
	// Keys encrypt the plan's file. They are none for a plan that came from a plain one.
	Keys keyring.Ring

	// Changes includes no-ops. Data sources appear only when they are read at apply.
	Changes []*Change
	// Drift is what changed outside: an Update or a Delete, from the stored value to the one just read.
	Drift []*Change
	// Unread counts the objects that were not read because no change rests on them.
	Unread int
	// Outputs includes no-ops.
	Outputs    []*OutputChange
	Deferred   []*Deferred
	Checks     []Check
	Assertions []Assertion
	// Holds lists the interrupted creates of State that may have left a remote object.
	Holds        []*Hold
	Consequences []*Consequence

	// State is what the changes start from: the stored state with its moves, refreshes,
	// imports and data sources. It keeps the stored Lineage and Serial.
	State   *state.State
	Schemas map[Type]*schema.Resource
	// PriorProviders holds the settings, evaluated from the prior state, of the providers that only delete.
	// Those with an ephemeral part are unknown.
	PriorProviders map[addrs.ProviderConfig]cty.Value
	// Settings holds what may be remembered of the settings that each provider planned with.
	Settings map[addrs.ProviderConfig]state.Settings
}

// UseSettings adds to Settings.
func (p *Plan) UseSettings(addr addrs.ProviderConfig, settings state.Settings) {
	if p.Settings == nil {
		p.Settings = map[addrs.ProviderConfig]state.Settings{}
	}
	p.Settings[addr] = settings
}

// Basis is what a plan was made from, besides its variables and the serial of its state.
type Basis struct {
	// Program is a digest of the graph.
	Program   string
	Workspace string
	// Providers describes the package of each source.
	Providers map[string]string
	// State is a digest of the state, if that was read without its lock.
	State string
}

// Type names a resource type or a data source.
type Type struct {
	Source addrs.Source
	Mode   addrs.Mode
	Name   string
}

// TypeOf returns the type of a resource that a provider manages.
func TypeOf(r addrs.Resource, provider addrs.ProviderConfig) Type {
	return Type{provider.Source, r.Mode, r.Type}
}

// Prior decodes State for display.
func (p *Plan) Prior() (*Snapshot, error) {
	return NewSnapshot(p.State, func(t Type) *schema.Resource { return p.Schemas[t] })
}

// Empty reports whether applying p would do nothing that needs approval.
// Deferred and held work counts as a change, and so does drift in a refresh-only plan.
func (p *Plan) Empty() bool {
	return len(p.Deferred) == 0 && len(p.Held()) == 0 && !p.Acts()
}

// Limited reports whether the plan was asked to leave some resources out.
func (p *Plan) Limited() bool { return len(p.Targets)+len(p.Excludes) > 0 }

// Acts reports whether this round itself changes an object, an address or an output.
func (p *Plan) Acts() bool {
	return (p.Mode == RefreshOnly && len(p.Drift) > 0) ||
		slices.ContainsFunc(p.Changes, (*Change).Visible) ||
		slices.ContainsFunc(p.Outputs, func(o *OutputChange) bool { return o.Action != NoOp })
}

// Counts is the tally of a plan or of an apply. A replacement counts as one added and one destroyed.
type Counts struct {
	Add, Change, Destroy int
	Import, Move, Forget int
}

// Counts tallies the changes to managed objects, but for those that are held.
func (p *Plan) Counts() Counts {
	var counts Counts
	for _, change := range p.Changes {
		if !change.Held {
			counts.Record(change.Action)
		}
		if change.Import != nil {
			counts.Import++
		}
		if change.Moved() {
			counts.Move++
		}
	}
	return counts
}

// Record adds one action to the tally.
func (c *Counts) Record(action Action) {
	switch action {
	case Create:
		c.Add++
	case Update:
		c.Change++
	case Delete:
		c.Destroy++
	case DeleteThenCreate, CreateThenDelete:
		c.Add++
		c.Destroy++
	case Forget:
		c.Forget++
	case CreateThenForget:
		c.Add++
		c.Forget++
	}
}

// OutputChange is a NoOp, Create, Update or Delete of an output. An absent value is null.
type OutputChange struct {
	Name   string
	Action Action
	// Before and After are marked as a whole when they are sensitive.
	Before, After cty.Value
}

// Deferred is a resource whose instances cannot be planned until this round is applied.
type Deferred struct {
	Addr     addrs.Declaration
	Provider addrs.ProviderConfig
	Reason   DeferReason
	// WaitsFor lists the nearest resources whose results it needs.
	WaitsFor []addrs.Declaration
	// Replaces lists its instances whose replacement is pending.
	Replaces []addrs.Instance
}

// DeferReason is why work waits for a later round, spelled as in Terraform's plan JSON.
type DeferReason string

// The reasons to defer.
const (
	ProviderConfigUnknown DeferReason = "provider_config_unknown"
	InstancesUnknown      DeferReason = "instance_count_unknown"
	ImportUnknown         DeferReason = "resource_config_unknown"
	DependencyDeferred    DeferReason = "deferred_prereq"
	PrerequisiteAbsent    DeferReason = "absent_prereq"
	// TriggerUnknown is Corbel's own.
	TriggerUnknown DeferReason = "trigger_unknown"
)

// Check is the outcome of the pre- and postconditions of one instance. A failed one stops the plan instead.
type Check struct {
	Addr addrs.Instance
	// Known is false when a condition can be decided only at apply.
	Known bool
}

// Result is what an apply did, over all of its rounds. It is returned after a failure too.
type Result struct {
	// Counts holds only what succeeded.
	Counts Counts
	Rounds int
	// Outputs are marked as a whole when they are sensitive.
	Outputs map[string]cty.Value
	// Remaining is the deferred work that a saved plan leaves for another run.
	Remaining []*Deferred
}
