package admin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// privilege is one right, on one column or else on the whole of a scope.
type privilege struct{ name, column string }

var (
	everything  = privilege{name: "ALL PRIVILEGES"}
	nothing     = privilege{name: "USAGE"}
	grantOption = privilege{name: "GRANT OPTION"}
)

func (p privilege) String() string {
	if p.column == "" {
		return p.name
	}
	return p.name + " (" + Quote(p.column) + ")"
}

// dynamic tells MySQL's newer privileges, such as BACKUP_ADMIN. Each has a grant option that goes only with it.
func (p privilege) dynamic() bool { return strings.Contains(p.name, "_") }

func (p privilege) compare(other privilege) int {
	return cmp.Or(cmp.Compare(p.name, other.name), cmp.Compare(strings.ToLower(p.column), strings.ToLower(other.column)))
}

// Privileges is a set of rights. The zero value is empty.
type Privileges struct {
	// list is sorted, and free of repeats.
	list []privilege
	// exceptions are MySQL's partial revokes from a global grant, sorted. Granting the rights again lifts them.
	exceptions []string
	// Grantable lets the account pass its rights on.
	Grantable bool
}

// ParsePrivileges reads entries such as "select", "ALL" and "UPDATE (name, `e-mail`)".
// Which names exist is left to the server.
func ParsePrivileges(entries []string) (Privileges, error) {
	var set Privileges
	for _, entry := range entries {
		if !set.add(tokenize(entry)) {
			return Privileges{}, fmt.Errorf("%q is not one privilege, such as SELECT, ALL or UPDATE (name, email)", entry)
		}
	}
	switch {
	case set.has(grantOption):
		return Privileges{}, errors.New("GRANT OPTION does not go in this list; set grant to true")
	case set.has(everything) && len(set.list) > 1:
		return Privileges{}, errors.New("ALL includes the other privileges; list it alone")
	}
	return set, nil
}

func (s *Privileges) add(entry tokens) (valid bool) {
	words, columns, hasColumns := entry.cut("(")
	if len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return !isPrivilegeWord(word) }) {
		return false
	}
	name := strings.ToUpper(strings.Join(words, " "))
	if name == "ALL" {
		name = everything.name
	}
	if !hasColumns {
		s.insert(privilege{name: name})
		return true
	}
	columns, rest, closed := columns.cut(")")
	for _, column := range columns.list() {
		if len(column) != 1 || !identifier.MatchString(column[0]) {
			return false
		}
		s.insert(privilege{name, Unquote(column[0])})
	}
	return closed && len(rest) == 0
}

func isPrivilegeWord(word string) bool {
	return keyword.MatchString(word) && !slices.Contains([]string{"ON", "TO", "FROM"}, strings.ToUpper(word))
}

func (s *Privileges) insert(p privilege) {
	if at, found := slices.BinarySearchFunc(s.list, p, privilege.compare); !found && p != nothing {
		s.list = slices.Insert(s.list, at, p)
	}
}

func (s Privileges) has(p privilege) bool {
	_, found := slices.BinarySearchFunc(s.list, p, privilege.compare)
	return found
}

// beyond returns what to revoke on the way to another set.
func (s Privileges) beyond(other Privileges) Privileges {
	extra := Privileges{Grantable: s.Grantable && !other.Grantable}
	for _, p := range s.list {
		if covered := other.has(p) || other.has(everything); !covered || extra.Grantable && p.dynamic() {
			extra.list = append(extra.list, p)
		}
	}
	return extra
}

// revocations spells the set in the lists of successive statements. ALL cannot
// go with GRANT OPTION, and once that is gone MySQL fails to revoke dynamic privileges.
func (s Privileges) revocations() []string {
	var lists []string
	if len(s.list) > 0 {
		lists = append(lists, s.String())
	}
	if s.Grantable {
		lists = append(lists, grantOption.name)
	}
	return lists
}

// Empty reports whether the set allows nothing.
func (s Privileges) Empty() bool { return len(s.list) == 0 && !s.Grantable }

// Entries spells the rights for ParsePrivileges, in order. No rights are spelled USAGE.
// Exceptions follow, in words that it refuses, so that they never equal what a program wants.
func (s Privileges) Entries() []string {
	if len(s.list) == 0 {
		return []string{nothing.name}
	}
	entries := make([]string, len(s.list))
	for i, p := range s.list {
		entries[i] = p.String()
	}
	return append(entries, s.exceptions...)
}

// String spells the rights for a statement, the same however they were written.
func (s Privileges) String() string { return strings.Join(s.Entries(), ", ") }
