# Corbel generated modules/archive/main.tf. Change the Go program, not this file.

resource "mysql_database" "events" {
  provider = mysql.east

  name = "events"
}

resource "mysql_database" "copy" {
  provider = mysql.west

  default_character_set = mysql_database.events.default_character_set
  name                  = "${mysql_database.events.name}_archive"
}
