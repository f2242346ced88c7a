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

// checksOf has no failures to report, since one stops the plan.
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
	for _, v := range prog.Variables {
		if len(v.Validations) > 0 {
			name := "var." + v.Name
			instance := &check{Address: checkAddress{ToDisplay: name}, Status: "pass"}
			checks = append(checks, &check{checkAddress{ToDisplay: name, Kind: "var", Name: v.Name}, "pass", []*check{instance}})
		}
	}
	return checks
}
