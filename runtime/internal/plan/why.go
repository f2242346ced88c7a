package plan

import "github.com/corbel-iac/corbel/internal/addrs"

// Why is what a reviewer is told of a change, besides its diff. A plan of the first format has none of it.
type Why struct {
	// Pos is where the resource is declared, as FILE:LINE. It is empty if it is not.
	Pos string
	// Links has one for each attribute that changes for a cause of its own, and may start with one for the whole action.
	Links []*Link
	// CreatesFirstFor is the resource whose CreateBeforeDestroy a replacement inherits, and CreatesFirstAt its position.
	CreatesFirstFor addrs.Declaration
	CreatesFirstAt  string
	// Needs lists a few of the nearest resources that it depends on and that change too.
	Needs []addrs.Declaration
}

// Deciding lists the links that call for the action.
func (w *Why) Deciding() (links []*Link) {
	for _, link := range w.Links {
		if link.Decides {
			links = append(links, link)
		}
	}
	return links
}

// Link is one step of the chain from a change back to what caused it. Chains share their tails.
type Link struct {
	Addr addrs.Instance
	// Action is NoOp for an object that has only drifted, and for a data source that has been read.
	Action    Action
	Ground    Ground
	Attribute string
	// Decides tells that the link calls for the action, and does not merely come along with it.
	Decides bool
	Pos     string
	// Names are a few of the named values on the way to From or, without one, of the inputs that the attribute reads.
	Names     []string
	MoreNames bool

	from, root *Link
	steps      int
}

// Ground is the kind of a Link. Saved plans spell it this way.
type Ground string

// The grounds that end a chain.
const (
	// Edited is an argument that differs although nothing which it refers to changes in this run.
	Edited Ground = "edited"
	// Remarked is an argument of which only the sensitivity changes.
	Remarked Ground = "remarked"
	// Computed is an attribute that the program does not set, and that the provider changes of its own accord.
	Computed Ground = "computed"
	Drifted  Ground = "drifted"
	Gone     Ground = "gone"
	// Reread is a result of a data source that differs from the stored one.
	Reread    Ground = "reread"
	Added     Ground = "added"
	Dropped   Ground = "dropped"
	Requested Ground = "requested"
	Tainted   Ground = "tainted"
	// Pending is a trigger that an earlier run fired.
	Pending Ground = "pending"
)

// The grounds that lead on.
const (
	Follows   Ground = "follows"
	Triggered Ground = "triggered"
	// Keyed is an instance that comes or goes with the keys of its resource or module.
	Keyed Ground = "keyed"
	// Waits is a read that is put off until a dependency has changed.
	Waits Ground = "waits"
	// Resettled is a change that comes from the settings of the object's provider.
	Resettled Ground = "resettled"
)

// Follow makes the link lead on to another.
func (l *Link) Follow(from *Link) { l.from, l.root, l.steps = from, from.Root(), from.steps+1 }

// From is the next link, or nil at the end of the chain.
func (l *Link) From() *Link { return l.from }

// Root is the last link of the chain.
func (l *Link) Root() *Link {
	if l.root == nil {
		return l
	}
	return l.root
}

// Steps counts the links that come after this one.
func (l *Link) Steps() int { return l.steps }

// Outside reports whether the link is something that happened to an object outside the program.
func (l *Link) Outside() bool { return l.Ground == Drifted || l.Ground == Gone }
