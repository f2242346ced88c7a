package main

import (
	"testing"

	"github.com/corbel-iac/corbel/synth/synthtest"
)

func TestEachResourceIsOnItsServer(t *testing.T) {
	g := synthtest.Synth(t, Program)

	g.AssertProvider("mysql_database.scratch", "mysql.west")
	g.AssertProvider("module.shop.mysql_grant.this", "mysql.east")
	g.AssertProvider("module.archive.mysql_database.events", "mysql.east")
	g.AssertProvider("module.archive.mysql_database.copy", "mysql.west")
	g.AssertProvider("module.monitoring.module.east.mysql_user.this", "mysql.east")
	g.AssertProvider("module.monitoring.module.west.mysql_user.this", "mysql.west")
	g.AssertEdge("module.archive.mysql_database.copy", "module.archive.mysql_database.events")
	g.AssertNoWarnings()
	g.AssertGolden("testdata/hcl")
}
