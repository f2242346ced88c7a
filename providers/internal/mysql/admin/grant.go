package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	var foldCase int
	if err := s.queryRow(ctx, "SELECT @@lower_case_table_names", nil, &foldCase); err != nil {
		return Privileges{}, err
	}
	lines, err := s.showGrants(ctx, scope.Account)
	if hasNumber(err, noSuchGrant) {
		return Privileges{}, ErrNotFound
	}
	var held Privileges
	for _, line := range lines {
		err = errors.Join(err, held.addShown(line, scope, foldCase != 0))
	}
	return held, err
}

func (s *Server) showGrants(ctx context.Context, account Account) ([]string, error) {
	rows, err := s.db.QueryContext(ctx, "SHOW GRANTS FOR "+account.String())
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var lines []string
	for rows.Next() {
		var line string
		if err := rows.Scan(&line); err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	return lines, rows.Err()
}

// addShown adds a line of SHOW GRANTS, unless it is about another scope, a role, a routine or a proxy.
func (s *Privileges) addShown(line string, scope Scope, foldCase bool) error {
	head, rest, _ := tokenize(line).cut("ON")
	on, rest, _ := rest.cut("TO")
	shown := strings.Join(on, "")
	if shown != scope.String() && (!foldCase || !strings.EqualFold(shown, scope.String())) {
		return nil
	}
	// MariaDB also lists what everybody holds.
	if len(head) == 0 || head[0] != "GRANT" || slices.Index(rest, "@") != 1 {
		return nil
	}
	for _, entry := range head[1:].list() {
		if !s.add(entry) {
			return fmt.Errorf("the server lists a privilege that this provider cannot read: %s", strings.Join(entry, " "))
		}
	}
	s.Grantable = s.Grantable || slices.Contains(rest, "OPTION")
	return nil
}

// ErrHeld says that an account already has privileges on a scope.
var ErrHeld = errors.New("the account already has privileges there")

// Grant gives an account its first privileges on a scope, or returns ErrHeld.
func (s *Server) Grant(ctx context.Context, scope Scope, wanted Privileges) error {
	s.granting.Lock()
	defer s.granting.Unlock()
	held, err := s.Privileges(ctx, scope)
	switch {
	case err != nil:
		return err
	case !held.Empty():
		return ErrHeld
	}
	return s.grant(ctx, scope, wanted)
}

// SetPrivileges makes the account hold exactly the wanted privileges on a scope.
// It grants first, so that a privilege that the server refuses costs the account nothing.
func (s *Server) SetPrivileges(ctx context.Context, scope Scope, wanted Privileges) error {
	s.granting.Lock()
	defer s.granting.Unlock()
	held, err := s.Privileges(ctx, scope)
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := s.grant(ctx, scope, wanted); err != nil {
		return err
	}
	extra := held.beyond(wanted)
	if extra.Empty() {
		return nil
	}
	if err := s.revoke(ctx, scope, extra); err != nil {
		return err
	}
	// What was revoked may have included wanted rights, as ALL and synonyms do.
	return s.grant(ctx, scope, wanted)
}

func (s *Server) grant(ctx context.Context, scope Scope, set Privileges) error {
	if set.Empty() {
		return nil
	}
	statement := fmt.Sprintf("GRANT %s ON %s TO %s", set, scope, scope.Account)
	if set.Grantable {
		statement += " WITH GRANT OPTION"
	}
	return s.change(ctx, statement)
}

func (s *Server) revoke(ctx context.Context, scope Scope, set Privileges) error {
	for _, list := range set.revocations() {
		if err := s.change(ctx, fmt.Sprintf("REVOKE %s ON %s FROM %s", list, scope, scope.Account)); err != nil {
			return err
		}
	}
	return nil
}
