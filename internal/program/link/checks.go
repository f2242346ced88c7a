package link

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
)

// settleKnownChecks does for checks what settleKnownConditions does for resources, and drops those that have nothing left.
func settleKnownChecks(c *program.Config) (problems diag.List) {
	c.Checks = slices.DeleteFunc(c.Checks, func(check *program.Check) bool {
		check.Asserts = slices.DeleteFunc(check.Asserts, func(condition program.Condition) bool {
			if contains(condition.Holds, isOpen) {
				return false
			}
			problems = append(problems, check.Failures(settle(condition), check.Module.Addr.Unkeyed())...)
			return true
		})
		return len(check.Asserts) == 0 && check.Data == nil
	})
	return problems
}

// checks comes after all other edges are made, since none of them may lead to a check's data source.
func (l *linker) checks() {
	owners, declared := map[*program.Node]*program.Node{}, map[string]diag.Pos{}
	for _, c := range l.config.Checks {
		c.Node = l.add(program.Node{ID: c.In(c.Module.Addr.Unkeyed()), Kind: program.CheckNode, Pos: c.Pos, Check: c})
		if first, taken := declared[c.Node.ID]; taken {
			l.problems = append(l.problems, diag.Errorf(c.Pos, "%s is already declared at %s", c.Node.ID, first).Mend("Give one of them another name."))
		}
		l.reader, declared[c.Node.ID] = c.Module.Addr, c.Pos
		l.conditions(c.Node, c.Asserts, "assert")
		l.inside(c.Node, c.Module)
		if c.Data != nil {
			member(c.Node, c.Data.Node, program.General)
			owners[c.Data.Node] = c.Node
		}
	}
	if len(owners) == 0 {
		return
	}
	for _, n := range l.config.Nodes {
		for _, edge := range n.Edges {
			if owner := owners[edge.To]; owner != nil && owner != n {
				l.problems = append(l.problems, diag.Errorf(edge.Pos, "it refers to %s, which only %s can see", edge.To.ID, owner.ID).
					On(n.ID, edge.Attribute).Mend("Declare the data source outside the check."))
			}
		}
	}
}
