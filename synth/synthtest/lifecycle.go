package synthtest

import "github.com/corbel-iac/corbel/internal/export/syntax"

// Lifecycle is a resource's lifecycle options.
type Lifecycle struct {
	CreateBeforeDestroy, PreventDestroy, IgnoreAllChanges bool
	// IgnoreChanges holds paths such as `tags["owner"]`.
	IgnoreChanges []string
	// ReplaceTriggeredBy holds references within the resource's module, such as
	// "aws_ami.base.id". A key that differs between instances is "[*]".
	ReplaceTriggeredBy []string
}

// Lifecycle returns the options that a resource was declared with, and ends the test if there is no such resource.
func (g *Graph) Lifecycle(address string) Lifecycle {
	g.t.Helper()
	r, _ := g.existing(address)
	declared := r.Lifecycle
	l := Lifecycle{CreateBeforeDestroy: declared.CreateBeforeDestroy, PreventDestroy: declared.PreventDestroy, IgnoreAllChanges: declared.IgnoreAllChanges}
	for _, path := range declared.IgnoreChanges {
		l.IgnoreChanges = append(l.IgnoreChanges, syntax.Path("", path).String())
	}
	for _, trigger := range declared.ReplaceTriggeredBy {
		instance := trigger.Target.Resource.Local() + trigger.Target.Key.String()
		if trigger.Key != nil {
			instance += "[*]"
		}
		l.ReplaceTriggeredBy = append(l.ReplaceTriggeredBy, syntax.Path(instance, trigger.Path).String())
	}
	return l
}
