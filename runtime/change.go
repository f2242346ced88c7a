package runtime

import (
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
)

// Change is what happens to one object.
type Change struct {
	// Address is the instance's, such as module.net.aws_subnet.public["a"].
	Address string
	Action  Action
	// MovedFrom is the address that the object has in the state, if that differs.
	MovedFrom string
	// Imported tells that the object is adopted first.
	Imported bool
	// Deposed tells that the object is an old one whose replacement exists already.
	Deposed bool
	// Held tells that the change will not be made: it is a create that an earlier run left in doubt, or
	// depends on one. Import the object, or pass its address to Replace.
	Held bool

	// Position is where the resource is declared, as FILE:LINE, if it is.
	Position string
	// Attributes lists, by name, what an update or a replacement changes.
	Attributes []AttributeChange
	// Why says what calls for the action, such as "because `subnet_id` comes from `aws_subnet.a`, which is
	// replaced because `cidr_block` changed (network.go:31)". It is for people, and its wording may change.
	Why string
	// Causes are where the chains of Why end.
	Causes []Cause
}

// AttributeChange is an attribute, or a kind of nested block, whose value changes or is not known until apply.
type AttributeChange struct {
	// Name is spelled as in HCL, such as cidr_block.
	Name              string
	ForcesReplacement bool
	// From is the address of the object whose change it takes over, if there is one.
	From string
	// Cause is the zero value for an attribute that the provider works out anew because others change.
	Cause Cause
}

// Cause is the edit or the drift that a change goes back to.
type Cause struct {
	Address string
	// Attribute is empty if the cause is the whole object: it is new, gone, tainted or to be replaced on request.
	Attribute string
	// Drift tells that it happened outside the program: to an object, or to what a data source reads.
	Drift bool
}

func changesOf(planned []*plan.Change) []Change {
	var changes []Change
	for _, c := range planned {
		if !c.Visible() {
			continue
		}
		change := Change{
			Address: c.Addr.Instance.String(), Action: Action(c.Action.String()), Imported: c.Import != nil, Deposed: c.Addr.Deposed != "",
			Held: c.Held, Position: c.Why.Pos, Attributes: attributesOf(c),
		}
		if c.Moved() {
			change.MovedFrom = c.MovedFrom.String()
		}
		reasons := human.Terminal.Reasons(c)
		if inherited := human.Terminal.Inheritance(c); inherited != "" {
			reasons = append(reasons, inherited)
		}
		change.Why = strings.Join(reasons, "; ")
		for _, link := range c.Why.Deciding() {
			if cause := causeOf(link); !slices.Contains(change.Causes, cause) {
				change.Causes = append(change.Causes, cause)
			}
		}
		changes = append(changes, change)
	}
	return changes
}

func attributesOf(c *plan.Change) []AttributeChange {
	var attributes []AttributeChange
	for _, name := range c.Attributes() {
		attribute := AttributeChange{Name: name, ForcesReplacement: c.Forces(name)}
		if i := slices.IndexFunc(c.Why.Links, func(link *plan.Link) bool { return link.Attribute == name }); i >= 0 {
			link := c.Why.Links[i]
			if attribute.Cause = causeOf(link); link.From() != nil {
				attribute.From = link.From().Addr.String()
			}
		}
		attributes = append(attributes, attribute)
	}
	return attributes
}

func causeOf(link *plan.Link) Cause {
	root := link.Root()
	return Cause{root.Addr.String(), root.Attribute, root.Outside() || root.Ground == plan.Reread}
}
