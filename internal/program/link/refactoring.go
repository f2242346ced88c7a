package link

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
)

func checkMoves(c *program.Config) (problems diag.List) {
	from, to := map[addrs.Target]program.Move{}, map[addrs.Target]program.Move{}
	for _, move := range c.Moves {
		fail := func(mend, format string, args ...any) {
			problems = append(problems, diag.Errorf(move.Pos, format, args...).Mend("%s", mend))
		}
		outdated := lacksModuleKey(c, move)
		move = move.Absolute()
		sameSource, hasSource := from[move.From]
		sameDestination, hasDestination := to[move.To]
		declared, isDeclared := declaredAt(c, move.From)
		switch {
		case move.From.IsModule() != move.To.IsModule():
			fail("Move a module to a module, and a resource to a resource.", "%s cannot be moved to %s", move.From, move.To)
		case move.From == move.To:
			fail("Name the address that it had before.", "%s is moved to itself", move.From)
		case hasSource && sameSource.To != move.To:
			fail("Remove one of the moves.", "%s is also moved at %s", move.From, sameSource.Pos)
		case hasDestination && sameDestination.From != move.From:
			fail("To record several renames, chain them.", "something else is moved to %s at %s", move.To, sameDestination.Pos)
		case isDeclared && !outdated && vacates(move):
			fail("Remove the move, or rename that declaration.", "%s is moved, but still declared at %s", move.From, declared)
		}
		from[move.From], to[move.To] = move, move
	}
	return append(problems, checkMovesIntoInstances(c)...)
}

// checkMovesIntoInstances refuses a move that shares an end with one that its module declares for all instances.
func checkMovesIntoInstances(c *program.Config) (problems diag.List) {
	type end struct {
		module addrs.Call
		target addrs.Target
		isTo   bool
	}
	ends := func(move program.Move) []end {
		return []end{{move.Module, move.From, false}, {move.Module, move.To, true}}
	}
	declared := map[end]diag.Pos{}
	for _, move := range c.Moves {
		for _, e := range ends(move) {
			declared[e] = move.Pos
		}
	}
	for _, move := range c.Moves {
		for _, e := range ends(move) {
			for _, step := range e.target.Resource.Module.Steps() {
				inner := end{e.module.Unkeyed().Join(step.Instance).Call(), e.target, e.isTo}
				inner.target.Resource.Module = e.target.Resource.Module.Below(step.Instance)
				if other, ok := declared[inner]; ok && step.Instance.Keyed() {
					problems = append(problems, diag.Errorf(move.Pos, "the move at %s, which holds in each instance, has %s at the same end", other, e.target).
						Mend("Chain them: move to the address that the other move starts from, or from the one that it ends at."))
				}
			}
		}
	}
	return problems
}

// lacksModuleKey reports whether a move starts inside a module as it was before it became repeated.
func lacksModuleKey(c *program.Config, move program.Move) bool {
	steps := move.From.Resource.Module.Steps()
	if move.From.IsModule() {
		steps = steps[:len(steps)-1]
	}
	return slices.ContainsFunc(steps, func(step addrs.Step) bool {
		m := c.ByCall[move.Module.Unkeyed().Join(step.All).Call()]
		return m != nil && m.Repeats()
	})
}

// vacates reports whether a move leaves nothing for its source's declaration. One that only gives it a key does not.
func vacates(move program.Move) bool {
	from, to := move.From.Resource, move.To.Resource
	if move.From.IsModule() {
		return !from.Module.Contains(to.Module)
	}
	return move.From.Key == addrs.NoKey && from != to && (from.Module == to.Module || from.Declaration() != to.Declaration())
}

func checkImports(c *program.Config) (problems diag.List) {
	imported := map[addrs.Instance]diag.Pos{}
	for _, i := range c.Imports {
		if !i.Fixed() {
			continue
		}
		if first, ok := imported[i.To]; ok {
			problems = append(problems, diag.Errorf(i.Pos, "%s is already imported at %s", i.To, first).Mend("Remove one of the imports."))
		}
		imported[i.To] = i.Pos
	}
	return problems
}

func checkForgets(c *program.Config) (problems diag.List) {
	for _, forget := range c.Forgets {
		if declared, ok := declaredAt(c, forget.Target); forget.Target.Key != addrs.NoKey || forget.Target.Resource.Module.Keyed() {
			problems = append(problems, diag.Errorf(forget.Pos, "HCL cannot forget the single instance %s", forget.Target).
				Mend("Leave out the keys to forget all instances. For one, move it to a name of its own and forget that, or use the command `state rm`."))
		} else if ok {
			problems = append(problems, diag.Errorf(forget.Pos, "%s is forgotten, but still declared at %s", forget.Target, declared).Mend("Remove the declaration."))
		}
	}
	return problems
}

// declaredAt finds what a target without module keys names.
func declaredAt(c *program.Config, target addrs.Target) (diag.Pos, bool) {
	if target.Resource.Module.Keyed() {
		return diag.Pos{}, false
	}
	if m := c.ByCall[target.Resource.Module.Call()]; m != nil && target.IsModule() {
		return m.Pos, true
	}
	if r := c.ByAddr[target.Resource.Declaration()]; r != nil {
		return r.Pos, true
	}
	return diag.Pos{}, false
}
