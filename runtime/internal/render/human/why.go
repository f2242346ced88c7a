package human

import (
	"fmt"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

// These keep the text about one change short, however long its chains are and however many.
const (
	mostLinks   = 4
	mostReasons = 3
	mostListed  = 5
)

// Voice sets users' text apart in a sentence: Name is for addresses and attributes, and Text for the rest.
type Voice struct{ Name, Text func(string) string }

// Terminal is the voice of plain text.
var Terminal = Voice{func(name string) string { return "`" + style.Escape(name) + "`" }, style.Escape}

// Reasons says what calls for a change's action, in clauses that start with "because".
func (v Voice) Reasons(c *plan.Change) []string {
	var groups [][]*plan.Link
	for _, link := range c.Why.Deciding() {
		if i := slices.IndexFunc(groups, func(group []*plan.Link) bool { return alike(group[0], link) }); i >= 0 {
			groups[i] = append(groups[i], link)
		} else {
			groups = append(groups, []*plan.Link{link})
		}
	}
	var reasons []string
	for _, group := range groups[:min(len(groups), mostReasons)] {
		reasons = append(reasons, v.Because(group...))
	}
	if rest := len(groups) - mostReasons; rest > 0 {
		reasons = append(reasons, "and for "+style.Count(rest, "more reason"))
	}
	return reasons
}

// alike reports whether one clause can speak for both links.
func alike(a, b *plan.Link) bool {
	return a.Attribute != "" && b.Attribute != "" && a.Ground == b.Ground && a.From() == b.From() && a.Pos == b.Pos && slices.Equal(a.Names, b.Names)
}

// Because spells the chain of links that are alike. It leaves out the middle of a long one.
func (v Voice) Because(links ...*plan.Link) string {
	var attributes []string
	for _, link := range links {
		attributes = append(attributes, link.Attribute)
	}
	text := "because " + v.clause(links[0], attributes)
	for link, shown := links[0].From(), 1; link != nil; link, shown = link.From(), shown+1 {
		text += " " + v.Name(link.Addr.String()) + v.through(links[0])
		if shown == mostLinks-1 && link.Steps() > 1 {
			text += fmt.Sprintf(", and so on through %s, back to %s", style.Count(link.Steps()-1, "more change"), v.Name(link.Root().Addr.String()))
			link = link.Root()
		}
		text, links = text+", "+v.relative(link), []*plan.Link{link}
	}
	return text
}

// relative continues a sentence that has just named the link's object.
func (v Voice) relative(l *plan.Link) string {
	clause := v.clause(l, []string{l.Attribute})
	switch {
	case !l.Decides && l.Ground != plan.Reread:
		return "whose " + clause
	case l.Ground == plan.Reread || l.Ground == plan.Added || l.Ground == plan.Dropped || l.Ground == plan.Gone:
		return "which" + strings.TrimPrefix(clause, "it")
	default:
		return "which " + passive(l.Action) + " because " + clause
	}
}

func passive(action plan.Action) string {
	switch action {
	case plan.NoOp:
		return "reads other values"
	case plan.Create:
		return "is created"
	case plan.Read:
		return "is read during apply"
	case plan.Update:
		return "is updated"
	case plan.Delete:
		return "is destroyed"
	case plan.Forget:
		return "is forgotten"
	default:
		return "is replaced"
	}
}

// clause ends where the next link's address belongs, if there is one.
func (v Voice) clause(l *plan.Link, attributes []string) string {
	names, comes, was := v.List(attributes), " comes", " was"
	if len(attributes) > 1 {
		comes, was = " come", " were"
	}
	switch l.Ground {
	case plan.Follows:
		return names + comes + " from"
	case plan.Triggered:
		return "its replace trigger watches"
	case plan.Keyed:
		return "its existence depends on"
	case plan.Waits:
		return "it waits for"
	case plan.Resettled:
		return "its provider's settings come from"
	case plan.Remarked:
		return names + " changed in sensitivity" + v.where(l)
	case plan.Computed:
		return "its provider changes " + names
	case plan.Drifted:
		return names + was + " changed outside of Corbel"
	case plan.Gone:
		return "it was deleted outside of Corbel"
	case plan.Reread:
		return "it now reads another " + names
	case plan.Added:
		return "it is new" + v.where(l)
	case plan.Dropped:
		return "it is no longer in the program" + v.where(l)
	case plan.Requested:
		return "that was requested"
	case plan.Tainted:
		return "it is tainted"
	case plan.Pending:
		return "an earlier run fired its replace trigger"
	default:
		return names + " changed" + v.where(l)
	}
}

// where names the places in which the edit can have been made.
func (v Voice) where(l *plan.Link) string {
	switch {
	case l.Pos == "":
		return ""
	case len(l.Names) == 0:
		return " (" + v.Text(l.Pos) + ")"
	default:
		return " (" + v.Text(l.Pos) + ", from " + v.names(l) + ")"
	}
}

func (v Voice) through(l *plan.Link) string {
	if len(l.Names) == 0 {
		return ""
	}
	return " (through " + v.names(l) + ")"
}

func (v Voice) names(l *plan.Link) string {
	text := v.Text(strings.Join(l.Names, ", "))
	if l.MoreNames {
		text += " and more"
	}
	return text
}

// List names the first few and counts the rest.
func (v Voice) List(names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), mostListed)] {
		shown = append(shown, v.Name(name))
	}
	if len(names) > mostListed {
		shown = append(shown, fmt.Sprintf("%d more", len(names)-mostListed))
	}
	if last := len(shown) - 1; last > 0 {
		return strings.Join(shown[:last], ", ") + " and " + shown[last]
	}
	return strings.Join(shown, "")
}

// Inheritance names the source of a CreateBeforeDestroy that a change does not have itself. It may be empty.
func (v Voice) Inheritance(c *plan.Change) string {
	if c.Why.CreatesFirstFor == (addrs.Declaration{}) {
		return ""
	}
	return "the new object is made first, because " + v.Name(c.Why.CreatesFirstFor.String()) +
		" depends on it and has CreateBeforeDestroy (" + v.Text(c.Why.CreatesFirstAt) + ")"
}

// plain reports whether a change's headline and its reason code already tell all that its chain does.
func plain(c *plan.Change) bool {
	for _, link := range c.Why.Deciding() {
		switch ground := link.Root().Ground; {
		case ground == plan.Added && (c.Action == plan.Create || c.Action == plan.Read):
		case link.From() == nil && slices.Contains([]plan.Ground{plan.Dropped, plan.Requested, plan.Tainted, plan.Pending}, ground):
		default:
			return false
		}
	}
	return true
}
