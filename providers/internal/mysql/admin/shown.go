package admin

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// shownLine is a line of SHOW GRANTS about the server, a database or a table.
type shownLine struct {
	// verb is GRANT, or REVOKE for a database that a global grant does not reach.
	verb      string
	rights    tokens
	on        string
	grantable bool
}

// parseShown skips a line about a role, a routine or a proxy, and MariaDB's of what everybody holds.
func parseShown(text string) (line shownLine, ok bool) {
	head, rest, _ := tokenize(text).cut("ON")
	if len(head) < 2 || len(rest) < 6 || rest[1] != "." || rest[5] != "@" {
		return line, false
	}
	return shownLine{head[0], head[1:], strings.Join(rest[:3], ""), slices.Contains(rest, "OPTION")}, true
}

// statement repeats the line, without the password and the limits that MariaDB shows in it.
func (l shownLine) statement(account Account) string {
	preposition, option := "TO", ""
	if l.verb == "REVOKE" {
		preposition = "FROM"
	} else if l.grantable {
		option = " WITH GRANT OPTION"
	}
	return fmt.Sprintf("%s %s ON %s %s %s%s", l.verb, strings.Join(l.rights, " "), l.on, preposition, account, option)
}

// showGrants returns ErrNotFound if the account does not exist.
func (s *Server) showGrants(ctx context.Context, account Account) ([]shownLine, error) {
	texts, err := s.firstColumn(ctx, "SHOW GRANTS FOR "+account.String())
	if hasNumber(err, noSuchGrant) {
		return nil, ErrNotFound
	}
	var lines []shownLine
	for _, text := range texts {
		if line, ok := parseShown(text); ok {
			lines = append(lines, line)
		}
	}
	return lines, err
}

func (s *Server) firstColumn(ctx context.Context, query string) ([]string, error) {
	rows, err := s.db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	var values []string
	for rows.Next() {
		var value string
		if err := rows.Scan(append([]any{&value}, slices.Repeat([]any{new(sql.RawBytes)}, len(columns)-1)...)...); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// place is a scope as one server spells it.
type place struct {
	Scope
	foldCase bool
	// deadPattern tells that the scope has a wildcard, which this server would take for a letter of a name.
	deadPattern bool
}

var patternEscapes = strings.NewReplacer(`\\`, `\`, `\_`, `_`, `\%`, `%`)

func (s *Server) locate(ctx context.Context, scope Scope) (place, error) {
	p := place{Scope: scope}
	var foldCase int
	if err := s.queryRow(ctx, "SELECT @@lower_case_table_names", nil, &foldCase); err != nil {
		return p, err
	}
	p.foldCase = foldCase != 0
	var name, partialRevokes string
	if err := s.queryRow(ctx, "SHOW GLOBAL VARIABLES LIKE 'partial_revokes'", nil, &name, &partialRevokes); err != nil && !errors.Is(err, ErrNotFound) {
		return p, err
	}
	// This setting of MySQL turns patterns off, and with them their escapes.
	if partialRevokes == "ON" && scope.Table == Any {
		p.Database = patternEscapes.Replace(scope.Database)
		p.deadPattern = strings.Count(scope.Database, "%") > strings.Count(scope.Database, `\%`)
	}
	return p, nil
}

func (p place) global() bool { return p.Database == Any }

// concerns reports whether a line tells of the privileges at p.
func (p place) concerns(line shownLine) bool {
	if line.verb == "REVOKE" {
		return p.global()
	}
	return line.on == p.String() || p.foldCase && strings.EqualFold(line.on, p.String())
}

// held reads the privileges at p from the lines of its account.
func (p place) held(lines []shownLine) (set Privileges, err error) {
	for _, line := range lines {
		switch {
		case !p.concerns(line):
		case line.verb == "REVOKE":
			for _, entry := range line.rights.list() {
				set.exceptions = append(set.exceptions, "REVOKE "+strings.Join(entry, " ")+" ON "+line.on)
			}
		default:
			for _, entry := range line.rights.list() {
				if !set.add(entry) {
					return set, fmt.Errorf("the server lists a privilege that this provider cannot read: %s", strings.Join(entry, " "))
				}
			}
			set.Grantable = set.Grantable || line.grantable
		}
	}
	slices.Sort(set.exceptions)
	return set, nil
}

// isEverything recognises a global ALL, which MySQL 8 shows as the list of all that it knows.
func (s *Server) isEverything(ctx context.Context, set Privileges) (bool, error) {
	known, err := s.firstColumn(ctx, "SHOW PRIVILEGES")
	return err == nil && !slices.ContainsFunc(known, func(name string) bool {
		p := privilege{name: strings.ToUpper(name)}
		return !set.has(p) && p != nothing && p != grantOption && p.name != "PROXY"
	}), err
}
