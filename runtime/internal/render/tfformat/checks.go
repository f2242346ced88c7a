package tfformat

import (
	"encoding/json"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

type check struct {
	Address   checkAddress `json:"address"`
	Status    string       `json:"status"`
	Instances []*check     `json:"instances,omitempty"`
}

type checkAddress struct {
	ToDisplay   string          `json:"to_display"`
	Kind        string          `json:"kind,omitempty"`
	Module      addrs.Module    `json:"module,omitempty"`
	Mode        string          `json:"mode,omitempty"`
	Type        string          `json:"type,omitempty"`
	Name        string          `json:"name,omitempty"`
	InstanceKey json.RawMessage `json:"instance_key,omitempty"`
}

func checkBlocksOf(p *plan.Plan, prog *program.Config) (checks []*check) {
	byCheck := map[string][]plan.Assertion{}
	for _, assertion := range p.Assertions {
		byCheck[assertion.Check] = append(byCheck[assertion.Check], assertion)
	}
	for _, c := range prog.Checks {
		if c.Fatal || byCheck[c.Node.ID] == nil {
			continue
		}
		whole := &check{Status: string(plan.Passed), Address: checkAddress{ToDisplay: c.Node.ID, Kind: "check", Module: c.Module.Addr.Unkeyed(), Name: c.Name}}
		for _, assertion := range byCheck[c.Node.ID] {
			instance := &check{Status: string(assertion.Status), Address: checkAddress{ToDisplay: c.In(assertion.Module), Module: assertion.Module}}
			if whole.Instances = append(whole.Instances, instance); assertion.Status != plan.Passed && whole.Status != string(plan.Violated) {
				whole.Status = instance.Status
			}
		}
		checks = append(checks, whole)
	}
	return checks
}

// checksOf has failures to report only for check blocks, since any other stops the plan.
func checksOf(p *plan.Plan, prog *program.Config) []*check {
	var checks []*check
	byResource := map[addrs.Resource]*check{}
	for _, c := range p.Checks {
		r := c.Addr.Resource
		whole := byResource[r]
		if whole == nil {
			whole = &check{Status: "pass", Address: checkAddress{
				ToDisplay: r.String(), Kind: "resource", Module: r.Module, Mode: r.Mode.String(), Type: r.Type, Name: r.Name,
			}}
			byResource[r], checks = whole, append(checks, whole)
		}
		instance := &check{Status: "pass", Address: checkAddress{
			ToDisplay: c.Addr.String(), Module: r.Module, InstanceKey: optionalValue(c.Addr.Key.Value()),
		}}
		if !c.Known {
			instance.Status, whole.Status = "unknown", "unknown"
		}
		whole.Instances = append(whole.Instances, instance)
	}
	if prog == nil {
		return checks
	}
	checks = append(checks, checkBlocksOf(p, prog)...)
	for _, v := range prog.Variables {
		if len(v.Validations) > 0 {
			name := "var." + v.Name
			instance := &check{Address: checkAddress{ToDisplay: name}, Status: "pass"}
			checks = append(checks, &check{checkAddress{ToDisplay: name, Kind: "var", Name: v.Name}, "pass", []*check{instance}})
		}
	}
	return checks
}
