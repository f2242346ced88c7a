package admin

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(t *testing.T, entries ...string) Privileges {
	t.Helper()
	set, err := ParsePrivileges(entries)
	require.NoError(t, err)
	return set
}

func TestPrivilegesHaveOneSpelling(t *testing.T) {
	for want, entries := range map[string][]string{
		"ALL PRIVILEGES":                       {"all", " All  Privileges ", "usage"},
		"USAGE":                                {"USAGE"},
		"LOCK TABLES, SELECT":                  {"select", "lock\ttables", "SELECT"},
		"UPDATE (`a`), UPDATE (`b``, ON (c)`)": {"update(`b``, ON (c)`,a)", "UPDATE (A)"},
	} {
		set := parse(t, entries...)
		assert.Equal(t, want, set.String())
		assert.Equal(t, set, parse(t, set.Entries()...))
	}
}

func TestMalformedPrivilegesAreRefused(t *testing.T) {
	for _, entry := range []string{
		"", "SELECT, INSERT", "SELECT;", "SELECT ON shop", "SELECT -- note", "'SELECT'", "(a)",
		"SELECT (", "SELECT ()", "SELECT (a", "SELECT (a b)", "SELECT (a,)", "SELECT (a) b", "SELECT (`a)", "SELECT ((a))",
	} {
		_, err := ParsePrivileges([]string{entry})
		assert.ErrorContains(t, err, "is not one privilege", entry)
	}
	_, err := ParsePrivileges([]string{"grant option"})
	assert.ErrorContains(t, err, "set grant to true")
	_, err = ParsePrivileges([]string{"ALL", "SELECT"})
	assert.ErrorContains(t, err, "list it alone")
}

func TestShownGrantsCountOnlyForTheirScope(t *testing.T) {
	scope := Scope{Database: "Shop", Table: Any}
	var lines []shownLine
	for _, text := range []string{
		"GRANT USAGE ON *.* TO `u`@`%` IDENTIFIED BY PASSWORD '*00' WITH GRANT OPTION",
		"GRANT `reader` TO `u`@`%` WITH ADMIN OPTION",
		"GRANT SELECT, LOCK TABLES ON `Shop`.* TO `OPTION`@`%`",
		"GRANT DROP ON `shop`.* TO `u`@`%` WITH GRANT OPTION",
		"GRANT DELETE ON `Shop`.`*` TO `u`@`%`",
		"GRANT EXECUTE ON PROCEDURE `Shop`.`p` TO `u`@`%`",
		"GRANT ALTER ON `Shop`.* TO PUBLIC",
		"REVOKE INSERT ON `Shop`.* FROM `u`@`%`",
		"SET DEFAULT ROLE `reader` FOR `u`@`%`",
	} {
		if line, ok := parseShown(text); ok {
			lines = append(lines, line)
		}
	}
	held, err := place{Scope: scope}.held(lines)
	require.NoError(t, err)
	assert.Equal(t, parse(t, "SELECT", "LOCK TABLES"), held)
	assert.Equal(t, "GRANT USAGE ON *.* TO `v`@`%` WITH GRANT OPTION", lines[0].statement(Account{"v", "%"}))

	held, err = place{Scope: scope, foldCase: true}.held(lines)
	require.NoError(t, err)
	assert.Equal(t, "DROP, LOCK TABLES, SELECT", held.String())
	assert.True(t, held.Grantable)
}

func TestDynamicPrivilegesAreRevokedBeforeTheGrantOption(t *testing.T) {
	held := parse(t, "SELECT", "INSERT", "BACKUP_ADMIN", "CLONE_ADMIN")
	wanted := parse(t, "SELECT", "BACKUP_ADMIN")
	assert.Equal(t, []string{"CLONE_ADMIN, INSERT"}, held.beyond(wanted).revocations())
	held.Grantable = true
	assert.Equal(t, []string{"BACKUP_ADMIN, CLONE_ADMIN, INSERT", "GRANT OPTION"}, held.beyond(wanted).revocations())
}
