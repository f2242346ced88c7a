package human

import (
	"strconv"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/diff"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

var actions = [...]struct {
	symbol diff.Symbol
	legend string
}{
	plan.NoOp:             {diff.Same, ""},
	plan.Create:           {diff.Create, "create"},
	plan.Read:             {diff.Read, "read (data sources)"},
	plan.Update:           {diff.Update, "update in-place"},
	plan.Delete:           {diff.Delete, "destroy"},
	plan.DeleteThenCreate: {diff.DeleteThenCreate, "destroy and then create replacement"},
	plan.CreateThenDelete: {diff.CreateThenDelete, "create replacement and then destroy"},
	plan.Forget:           {diff.Forget, "forget"},
	plan.CreateThenForget: {diff.CreateThenForget, "create replacement and then forget"},
}

func onlyMoves(c *plan.Change) bool { return c.Action == plan.NoOp && c.Moved() }

// subject is the address that a change's first line starts with.
func subject(c *plan.Change) string {
	addr := c.Addr
	if onlyMoves(c) {
		addr.Instance = c.MovedFrom
	}
	return style.Escape(addr.String())
}

func headline(palette style.Palette, c *plan.Change) string {
	alarm := func(word string) string { return palette.Paint(style.Bold+style.Red, word) }
	switch {
	case onlyMoves(c):
		return "has moved to " + palette.Paint(style.Bold, style.Escape(c.Addr.Instance.String()))
	case c.Action == plan.NoOp:
		return "will be imported"
	case c.Action == plan.Create:
		return "will be created"
	case c.Action == plan.Read:
		return "will be read during apply"
	case c.Action == plan.Update:
		return "will be updated in-place"
	case c.Action == plan.Delete:
		return "will be " + alarm("destroyed")
	case c.Action == plan.Forget:
		return "will be removed from the state, but not destroyed"
	case c.Reason == plan.ReplaceBecauseTainted:
		return "is tainted, so it must be " + alarm("replaced")
	case c.Reason == plan.ReplaceByRequest:
		return "will be " + alarm("replaced") + ", as requested"
	case c.Reason == plan.ReplaceByTriggers:
		return "will be " + alarm("replaced") + ", because a replace trigger changed"
	default:
		return "must be " + alarm("replaced")
	}
}

// explanations are the lines in brackets under a change's first.
func explanations(c *plan.Change, mode plan.Mode) []string {
	var lines []string
	if reason := because(c); reason != "" && mode != plan.Destroy {
		lines = append(lines, style.Escape(reason))
	}
	if !plain(c) {
		lines = append(lines, Terminal.Reasons(c)...)
	}
	if inherited := Terminal.Inheritance(c); inherited != "" {
		lines = append(lines, inherited)
	}
	lines = append(lines, precautions(c)...)
	if c.Addr.Deposed != "" {
		lines = append(lines, "left over from a replacement that did not finish")
	}
	if c.DeleteWaits {
		lines = append(lines, "the delete waits for a later round, because deferred objects still depend on it")
	}
	if c.Action == plan.CreateThenForget {
		lines = append(lines, "the old object will be forgotten, not destroyed")
	}
	if c.Moved() && !onlyMoves(c) {
		lines = append(lines, "moved from "+style.Escape(c.MovedFrom.String()))
	}
	switch {
	case c.Import == nil:
		return lines
	case c.Import.ID == "":
		lines = append(lines, "imported by its identity")
	default:
		lines = append(lines, "imported from "+strconv.Quote(c.Import.ID))
	}
	if c.Action.Deletes() {
		lines = append(lines, "warning: this will destroy the imported object")
	}
	return lines
}

func because(c *plan.Change) string {
	instance := c.Addr.Instance
	switch c.Reason {
	case plan.DeleteBecauseNoResourceConfig:
		return "because " + instance.Resource.String() + " is not in the program"
	case plan.DeleteBecauseNoModule:
		return "because " + string(instance.Resource.Module) + " is not in the program"
	case plan.DeleteBecauseNoMoveTarget:
		return "because it was moved to an address that is not in the program"
	case plan.DeleteBecauseCountIndex:
		return "because index " + instance.Key.String() + " is out of range for Count"
	case plan.DeleteBecauseEachKey:
		return "because key " + instance.Key.String() + " is not in the ForEach map"
	case plan.DeleteBecauseDisabled:
		return "because enabled is false"
	case plan.DeleteBecauseWrongRepetition:
		return [...]string{
			addrs.NoKeyKind:     "because the resource now uses Count or ForEach",
			addrs.IntKeyKind:    "because the resource no longer uses Count",
			addrs.StringKeyKind: "because the resource no longer uses ForEach",
		}[instance.Key.Kind]
	case plan.ReadBecauseConfigUnknown:
		return "its arguments refer to values that are not known yet"
	case plan.ReadBecauseDependencyPending:
		return "it depends on a resource or a module with changes pending"
	default:
		return ""
	}
}

func deferral(d *plan.Deferred) string {
	switch d.Reason {
	case plan.ProviderConfigUnknown:
		return "because the configuration of provider " + d.Provider.String() + " is not known yet"
	case plan.InstancesUnknown:
		return "because its ForEach keys or its Count are not known yet"
	case plan.PrerequisiteAbsent:
		return "because provider " + d.Provider.String() + " cannot plan it until something that it needs exists"
	case plan.TriggerUnknown:
		return "because it is not known yet whether its replace trigger changes"
	case plan.ImportUnknown:
		return "because the object to import is not known yet"
	default:
		return "because it depends on deferred work"
	}
}
