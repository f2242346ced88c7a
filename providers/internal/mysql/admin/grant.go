package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Any stands for every database, or every table of one.
const Any = "*"

// Scope is where an account has privileges.
type Scope struct {
	Account         Account
	Database, Table string
}

// String spells the database and table for a statement.
func (s Scope) String() string { return quoteUnlessAny(s.Database) + "." + quoteUnlessAny(s.Table) }

func quoteUnlessAny(name string) string {
	if name == Any {
		return name
	}
	return Quote(name)
}

// Privileges reads what the account holds on exactly this scope. It returns ErrNotFound if the account does not exist.
func (s *Server) Privileges(ctx context.Context, scope Scope) (Privileges, error) {
	at, held, err := s.read(ctx, scope)
	if err != nil || !at.global() {
		return held, err
	}
	all, err := s.isEverything(ctx, held)
	if all {
		held.list = []privilege{everything}
	}
	return held, err
}

func (s *Server) read(ctx context.Context, scope Scope) (place, Privileges, error) {
	at, err := s.locate(ctx, scope)
	if err != nil {
		return at, Privileges{}, err
	}
	lines, err := s.showGrants(ctx, scope.Account)
	if err != nil {
		return at, Privileges{}, err
	}
	held, err := at.held(lines)
	return at, held, err
}

// ErrHeld says that an account already has privileges on a scope.
var ErrHeld = errors.New("the account already has privileges there")

// Grant gives an account its first privileges on a scope, or returns ErrHeld.
func (s *Server) Grant(ctx context.Context, scope Scope, wanted Privileges) error {
	s.granting.Lock()
	defer s.granting.Unlock()
	at, held, err := s.read(ctx, scope)
	switch {
	case err != nil:
		return err
	case !held.Empty():
		return ErrHeld
	}
	return s.grant(ctx, at, wanted)
}

// SetPrivileges makes the account hold exactly the wanted privileges on a scope.
// It grants first, so that a privilege that the server refuses costs the account nothing.
func (s *Server) SetPrivileges(ctx context.Context, scope Scope, wanted Privileges) error {
	s.granting.Lock()
	defer s.granting.Unlock()
	at, held, err := s.read(ctx, scope)
	if lines, dropped := s.dropped[scope.Account.key()]; dropped && wanted.Empty() {
		s.dropped[scope.Account.key()] = slices.DeleteFunc(lines, at.concerns)
	}
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := s.grant(ctx, at, wanted); err != nil {
		return err
	}
	extra := held.beyond(wanted)
	if extra.Empty() {
		return nil
	}
	if err := s.revoke(ctx, at, extra); err != nil {
		return err
	}
	// What was revoked may have included wanted rights, as ALL and synonyms do.
	return s.grant(ctx, at, wanted)
}

func (s *Server) grant(ctx context.Context, scope place, set Privileges) error {
	if set.Empty() {
		return nil
	}
	if scope.deadPattern {
		return fmt.Errorf(`the server has partial_revokes on, so the wildcard in %s would match nothing; make a grant for each database, or write \%% for the character itself`, scope)
	}
	statement := fmt.Sprintf("GRANT %s ON %s TO %s", set, scope, scope.Account)
	if set.Grantable {
		statement += " WITH GRANT OPTION"
	}
	return s.change(ctx, statement)
}

func (s *Server) revoke(ctx context.Context, scope place, set Privileges) error {
	for _, list := range set.revocations() {
		if err := s.change(ctx, fmt.Sprintf("REVOKE %s ON %s FROM %s", list, scope, scope.Account)); err != nil {
			return err
		}
	}
	return nil
}
