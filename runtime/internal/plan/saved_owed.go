package plan

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// savedOwed is the part of a saved plan that concerns what other runs owe or are owed.
type savedOwed struct {
	Holds        []savedHold        `json:"holds,omitempty"`
	Consequences []savedConsequence `json:"consequences,omitempty"`
	Settings     []savedMemory      `json:"settings,omitempty"`
}

type savedHold struct {
	Recorded string `json:"recorded"`
	Address  string `json:"address"`
	Status   string `json:"status"`
	Declared bool   `json:"declared,omitempty"`
	Tracked  bool   `json:"tracked,omitempty"`
	Identity string `json:"identity,omitempty"`
	Found    bool   `json:"found,omitempty"`
	ID       string `json:"id,omitempty"`
}

type savedConsequence struct {
	Causes  []savedCause  `json:"causes"`
	Objects []savedObject `json:"objects"`
	Lapses  []string      `json:"lapses,omitempty"`
}

type savedCause struct {
	Address string    `json:"address"`
	Path    savedPath `json:"path,omitempty"`
}

type savedObject struct {
	Address string `json:"address"`
	Deposed string `json:"deposed,omitempty"`
}

type savedMemory struct {
	Provider savedProvider `json:"provider"`
	Settings string        `json:"settings"`
}

func (e *encoder) owed(p *Plan) savedOwed {
	saved := savedOwed{
		Holds: each(p.Holds, func(h *Hold) savedHold {
			return savedHold{h.Recorded.String(), h.Addr.String(), string(h.Status), h.Declared, h.Tracked, h.Identity, h.Found, h.ID}
		}),
		Consequences: each(p.Consequences, func(c *Consequence) savedConsequence {
			return savedConsequence{
				each(c.Causes, func(cause Cause) savedCause { return savedCause{cause.Addr.String(), e.path(cause.Path)} }),
				each(c.Objects, func(addr addrs.Object) savedObject { return savedObject{addr.Instance.String(), addr.Deposed} }),
				c.Lapses,
			}
		}),
	}
	for addr, settings := range p.Settings {
		saved.Settings = append(saved.Settings, savedMemory{saveProvider(addr), string(settings)})
	}
	return saved
}

func (d *decoder) owed(saved savedOwed, p *Plan) {
	instance := parsed(d, addrs.ParseInstance)
	p.Holds = each(saved.Holds, func(h savedHold) *Hold {
		status := HoldStatus(h.Status)
		d.require(status == Waiting || status == Held || status == Released, "it has a hold that is not known")
		return &Hold{instance(h.Recorded), instance(h.Address), status, h.Declared, h.Tracked, h.Identity, h.Found, h.ID}
	})
	p.Consequences = each(saved.Consequences, func(c savedConsequence) *Consequence {
		return &Consequence{
			each(c.Causes, func(cause savedCause) Cause { return Cause{instance(cause.Address), d.path(cause.Path)} }),
			each(c.Objects, func(o savedObject) addrs.Object {
				return addrs.Object{Instance: instance(o.Address), Deposed: o.Deposed}
			}),
			c.Lapses,
		}
	})
	for _, memory := range saved.Settings {
		p.UseSettings(d.provider(memory.Provider), state.Settings(memory.Settings))
	}
}
