package plan

import (
	"github.com/corbel-iac/corbel/internal/addrs"
)

// savedWhy names links by their places in the document's list, counted from 1.
type savedWhy struct {
	Pos             string   `json:"pos,omitempty"`
	Links           []int    `json:"links,omitempty"`
	CreatesFirstFor string   `json:"creates_first_for,omitempty"`
	CreatesFirstAt  string   `json:"creates_first_at,omitempty"`
	Needs           []string `json:"needs,omitempty"`
}

// savedLink comes after the one that it is From, so no chain is a circle.
type savedLink struct {
	Address   string   `json:"address"`
	Action    string   `json:"action"`
	Ground    Ground   `json:"ground"`
	Attribute string   `json:"attribute,omitempty"`
	Decides   bool     `json:"decides,omitempty"`
	Pos       string   `json:"pos,omitempty"`
	Names     []string `json:"names,omitempty"`
	MoreNames bool     `json:"more_names,omitempty"`
	From      int      `json:"from,omitempty"`
}

func (e *encoder) why(w Why) savedWhy {
	saved := savedWhy{Pos: w.Pos, Links: each(w.Links, e.link), CreatesFirstAt: w.CreatesFirstAt, Needs: each(w.Needs, addrs.Declaration.String)}
	if w.CreatesFirstFor != (addrs.Declaration{}) {
		saved.CreatesFirstFor = w.CreatesFirstFor.String()
	}
	return saved
}

func (e *encoder) link(l *Link) int {
	if l != nil && e.linked[l] == 0 {
		saved := savedLink{l.Addr.String(), l.Action.String(), l.Ground, l.Attribute, l.Decides, l.Pos, l.Names, l.MoreNames, e.link(l.from)}
		e.links = append(e.links, saved)
		e.linked[l] = len(e.links)
	}
	return e.linked[l]
}

func (d *decoder) addLink(saved savedLink) {
	l := &Link{
		Addr: parsed(d, addrs.ParseInstance)(saved.Address), Action: d.action(saved.Action), Ground: saved.Ground,
		Attribute: saved.Attribute, Decides: saved.Decides, Pos: saved.Pos, Names: saved.Names, MoreNames: saved.MoreNames,
	}
	if saved.From != 0 {
		l.Follow(d.link(saved.From))
	}
	d.links = append(d.links, l)
}

func (d *decoder) link(place int) *Link {
	if d.require(place >= 1 && place <= len(d.links), "the cause of a change is missing") {
		return d.links[place-1]
	}
	return &Link{}
}

func (d *decoder) why(saved savedWhy) Why {
	w := Why{Pos: saved.Pos, Links: each(saved.Links, d.link), CreatesFirstAt: saved.CreatesFirstAt, Needs: each(saved.Needs, d.declaration)}
	if saved.CreatesFirstFor != "" {
		w.CreatesFirstFor = d.declaration(saved.CreatesFirstFor)
	}
	return w
}

func (d *decoder) declaration(text string) addrs.Declaration {
	return parsed(d, addrs.ParseResource)(text).Declaration()
}
