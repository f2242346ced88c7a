package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/moves"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/planner"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// Import adopts an existing object at an address that the program declares.
func (s *Session) Import(ctx context.Context, to addrs.Instance, id string) error {
	return s.run(ctx, "import", func(j *job.Job, session *store.Session, stored *state.State) error {
		object := planner.Import(ctx, j, stored, to, id)
		j.CloseLeases()
		if err := verdict(ctx, j); err != nil {
			return err
		}
		session.Acknowledge(createOf(to))
		return session.Record(state.Put(to.Current(), object))
	})
}

func createOf(addr addrs.Instance) state.Operation {
	return state.Operation{Action: state.Create, Addr: addr.Current()}
}

// editable lists, in order, the stored objects and those whose create was interrupted.
func editable(stored *state.State) []addrs.Object {
	objects := stored.Addresses()
	for _, operation := range stored.Interrupted {
		if operation.Action == state.Create && stored.Objects[operation.Addr] == nil {
			objects = append(objects, operation.Addr)
		}
	}
	slices.SortFunc(objects, addrs.Object.Compare)
	return objects
}

// Moved is one instance that Move gave another address.
type Moved = moves.Move

// Move renames a module, a resource or an instance in the state.
func (s *Session) Move(ctx context.Context, from, to addrs.Target, dryRun bool) (moved []Moved, err error) {
	if !from.IsModule() && to.IsModule() {
		module := to.Resource.Module
		to = from
		to.Resource.Module = module
	}
	switch {
	case from.IsModule() != to.IsModule():
		return nil, fmt.Errorf("cannot move %s to %s: a module can only move to a module", from, to)
	case from.Resource.Mode != to.Resource.Mode || from.Resource.Type != to.Resource.Type:
		return nil, fmt.Errorf("cannot move %s to %s, which has another type; declare the move with infra.Moved if the provider can convert it", from, to)
	}
	err = s.withLock(ctx, "state mv", func(session *store.Session, stored *state.State) error {
		if moved, err = movesOf(program.Move{From: from, To: to}, stored); err != nil || dryRun {
			return err
		}
		if err := session.Edit(stored.Moving(moved)...); err != nil {
			return err
		}
		for _, move := range moved {
			if create := createOf(move.From); slices.Contains(stored.Interrupted, create) {
				// An intent that never ends is stored as interrupted.
				if _, err := session.Begin(createOf(move.To)); err != nil {
					return err
				}
				session.Acknowledge(create)
			}
		}
		return nil
	})
	return moved, err
}

func movesOf(statement program.Move, stored *state.State) ([]Moved, error) {
	var moved []Moved
	occupied := map[addrs.Instance]bool{}
	for _, instance := range instancesOf(editable(stored)) {
		occupied[instance] = true
		if to, ok := moves.Destination(statement, instance); ok {
			moved = append(moved, Moved{From: instance, To: to})
		}
	}
	if len(moved) == 0 {
		return nil, noMatch(statement.From)
	}
	if i := slices.IndexFunc(moved, func(m Moved) bool { return occupied[m.To] }); i >= 0 {
		return nil, fmt.Errorf("cannot move %s: the state has an object at %s already", moved[i].From, moved[i].To)
	}
	return moved, nil
}

func noMatch(target addrs.Target) error {
	return fmt.Errorf("the state has nothing at %s; state list shows what it has", target)
}

// Remove drops instances from the state without destroying them.
func (s *Session) Remove(ctx context.Context, targets []addrs.Target, dryRun bool) (removed []addrs.Instance, err error) {
	err = s.withLock(ctx, "state rm", func(session *store.Session, stored *state.State) error {
		objects := slices.DeleteFunc(editable(stored), func(addr addrs.Object) bool { return !within(targets, addr) })
		for _, target := range targets {
			if !slices.ContainsFunc(objects, func(addr addrs.Object) bool { return target.Contains(addr.Instance) }) {
				return noMatch(target)
			}
		}
		if removed = instancesOf(objects); dryRun {
			return nil
		}
		changes := make([]state.Change, len(objects))
		for i, addr := range objects {
			changes[i] = state.Remove(addr)
			session.Acknowledge(createOf(addr.Instance))
		}
		return session.Edit(changes...)
	})
	return removed, err
}
