package tfformat

import (
	"encoding/json"
	"io"
	"strconv"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/compat"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

type planDocument struct {
	FormatVersion      string              `json:"format_version"`
	TerraformVersion   string              `json:"terraform_version"`
	Variables          map[string]variable `json:"variables,omitempty"`
	PlannedValues      *values             `json:"planned_values"`
	ResourceDrift      []*resourceChange   `json:"resource_drift,omitempty"`
	ResourceChanges    []*resourceChange   `json:"resource_changes,omitempty"`
	DeferredChanges    []deferredChange    `json:"deferred_changes,omitempty"`
	OutputChanges      map[string]change   `json:"output_changes,omitempty"`
	PriorState         *stateDocument      `json:"prior_state,omitempty"`
	Configuration      *configuration      `json:"configuration,omitempty"`
	RelevantAttributes []relevantAttribute `json:"relevant_attributes,omitempty"`
	Checks             []*check            `json:"checks,omitempty"`
	Timestamp          string              `json:"timestamp"`
	Applyable          bool                `json:"applyable"`
	Complete           bool                `json:"complete"`
	Errored            bool                `json:"errored"`
}

type variable struct {
	Value json.RawMessage `json:"value"`
}

type resourceChange struct {
	naming
	PreviousAddress string       `json:"previous_address,omitempty"`
	ModuleAddress   addrs.Module `json:"module_address,omitempty"`
	Deposed         string       `json:"deposed,omitempty"`
	Change          change       `json:"change"`
	ActionReason    plan.Reason  `json:"action_reason,omitempty"`
}

type change struct {
	Actions         []string          `json:"actions"`
	Before          json.RawMessage   `json:"before"`
	After           json.RawMessage   `json:"after,omitempty"`
	AfterUnknown    json.RawMessage   `json:"after_unknown"`
	BeforeSensitive json.RawMessage   `json:"before_sensitive"`
	AfterSensitive  json.RawMessage   `json:"after_sensitive"`
	ReplacePaths    []json.RawMessage `json:"replace_paths,omitempty"`
	Importing       *importing        `json:"importing,omitempty"`
	BeforeIdentity  json.RawMessage   `json:"before_identity,omitempty"`
	AfterIdentity   json.RawMessage   `json:"after_identity,omitempty"`
}

type importing struct {
	ID       string          `json:"id,omitempty"`
	Identity json.RawMessage `json:"identity,omitempty"`
}

type deferredChange struct {
	Reason         plan.DeferReason `json:"reason"`
	ResourceChange *resourceChange  `json:"resource_change"`
}

var actionLists = [...][]string{
	plan.NoOp:             {"no-op"},
	plan.Create:           {"create"},
	plan.Read:             {"read"},
	plan.Update:           {"update"},
	plan.Delete:           {"delete"},
	plan.DeleteThenCreate: {"delete", "create"},
	plan.CreateThenDelete: {"create", "delete"},
	plan.Forget:           {"forget"},
	plan.CreateThenForget: {"create", "forget"},
}

// WritePlan writes a plan in format 1.2. The program that was planned may be
// nil, which leaves out "configuration" and "relevant_attributes".
func WritePlan(w io.Writer, p *plan.Plan, prog *program.Config) error {
	prior, err := p.Prior()
	if err != nil {
		return err
	}
	document := planDocument{
		FormatVersion: "1.2", TerraformVersion: compat.TerraformVersion, Timestamp: p.Created.UTC().Format(time.RFC3339),
		Variables:     make(map[string]variable, len(p.Variables)),
		ResourceDrift: resourceChanges(p.Drift), ResourceChanges: resourceChanges(p.Changes),
		DeferredChanges: deferredChanges(p.Deferred, prior), OutputChanges: outputChanges(p.Outputs),
		Checks:    checksOf(p, prog),
		Applyable: !p.Empty(), Complete: len(p.Deferred) == 0 && !p.Limited(),
	}
	document.PlannedValues = plannedValues(p, document.ResourceChanges)
	for name, value := range p.Variables {
		if value.IsKnown() {
			document.Variables[name] = variable{AppendValue(nil, value)}
		}
	}
	if state := stateOf(prior); state.Values != nil {
		document.PriorState = state
	}
	if prog != nil {
		if document.Configuration, err = configurationOf(prog, p, prior); err != nil {
			return err
		}
		document.RelevantAttributes = relevantAttributes(prog, p)
	}
	return json.NewEncoder(w).Encode(document)
}

func resourceChanges(changes []*plan.Change) []*resourceChange {
	encoded := make([]*resourceChange, len(changes))
	for i, c := range changes {
		encoded[i] = &resourceChange{
			naming: namingOf(c.Addr.Instance, c.Provider), ModuleAddress: c.Addr.Instance.Resource.Module,
			Deposed: c.Addr.Deposed, Change: changeOf(c), ActionReason: c.Reason,
		}
		if c.Moved() {
			encoded[i].PreviousAddress = c.MovedFrom.String()
		}
	}
	return encoded
}

func changeOf(c *plan.Change) change {
	encoded := change{
		Actions: actionLists[c.Action], Before: AppendValue(nil, c.Before), After: AppendValue(nil, c.After),
		AfterUnknown:    json.RawMessage("{}"),
		BeforeSensitive: appendSensitive(nil, c.Before), AfterSensitive: appendSensitive(nil, c.After),
		BeforeIdentity: optionalValue(c.BeforeIdentity), AfterIdentity: optionalValue(c.AfterIdentity),
	}
	if !c.After.IsWhollyKnown() {
		encoded.AfterUnknown = appendUnknown(nil, c.After)
	}
	for _, path := range c.ReplacePaths {
		encoded.ReplacePaths = append(encoded.ReplacePaths, appendPath(nil, path))
	}
	if c.Import != nil {
		encoded.Importing = &importing{c.Import.ID, optionalValue(c.Import.Identity)}
	}
	return encoded
}

// plannedValues shares the encoded values of the changes.
func plannedValues(p *plan.Plan, encoded []*resourceChange) *values {
	outputs := map[string]cty.Value{}
	for _, o := range p.Outputs {
		if o.Action != plan.Delete {
			outputs[o.Name] = o.After
		}
	}
	planned := newValues(outputs)
	for i, c := range p.Changes {
		if c.Action == plan.Delete || c.Action == plan.Forget || c.Addr.Deposed != "" || c.After.IsNull() {
			continue
		}
		e := encoded[i]
		r := &resource{naming: e.naming, Values: e.Change.After, SensitiveValues: e.Change.AfterSensitive, Identity: e.Change.AfterIdentity}
		if c.Schema != nil {
			r.SchemaVersion = c.Schema.Version
		}
		planned.add(e.ModuleAddress, r)
	}
	planned.sortModules()
	return planned
}

func outputChanges(outputs []*plan.OutputChange) map[string]change {
	encoded := make(map[string]change, len(outputs))
	for _, o := range outputs {
		sensitive := strconv.AppendBool(nil, o.Before.ContainsMarked() || o.After.ContainsMarked())
		c := change{
			Actions: actionLists[o.Action], Before: AppendValue(nil, o.Before),
			AfterUnknown: json.RawMessage("false"), BeforeSensitive: sensitive, AfterSensitive: sensitive,
		}
		if o.After.IsKnown() {
			c.After = AppendValue(nil, o.After)
		}
		if !o.After.IsWhollyKnown() {
			c.AfterUnknown = appendUnknown(nil, o.After)
		}
		encoded[o.Name] = c
	}
	return encoded
}

// deferredChanges names whole resources. Their real actions are not known, so each gets the
// likeliest: a create if the state has none of its objects, and otherwise an update.
func deferredChanges(deferred []*plan.Deferred, prior *plan.Snapshot) []deferredChange {
	if len(deferred) == 0 {
		return nil
	}
	stored := make(map[addrs.Declaration]bool, len(prior.Objects))
	for _, o := range prior.Objects {
		stored[o.Addr.Instance.Declaration()] = true
	}
	changes := make([]*plan.Change, len(deferred))
	for i, d := range deferred {
		c := &plan.Change{Addr: d.Addr.Unkeyed().Instance(addrs.NoKey).Current(), Provider: d.Provider, Action: plan.Create, After: cty.DynamicVal}
		if d.Addr.Mode == addrs.Data {
			c.Action = plan.Read
		} else if stored[d.Addr] {
			c.Action = plan.Update
		}
		changes[i] = c
	}
	encoded := make([]deferredChange, len(deferred))
	for i, c := range resourceChanges(changes) {
		encoded[i] = deferredChange{deferred[i].Reason, c}
	}
	return encoded
}
