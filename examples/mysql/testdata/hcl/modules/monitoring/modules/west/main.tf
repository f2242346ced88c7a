# Corbel generated modules/monitoring/modules/west/main.tf. Change the Go program, not this file.

resource "mysql_user" "this" {
  host               = "%"
  plaintext_password = var.password_result
  user               = "monitor"
}

resource "mysql_grant" "this" {
  database   = "*"
  host       = mysql_user.this.host
  privileges = ["PROCESS"]
  user       = mysql_user.this.user
}
