# Corbel generated modules/shop/main.tf. Change the Go program, not this file.

resource "mysql_database" "this" {
  name = "shop"
}

resource "random_password" "this" {
  length = 24
}

resource "mysql_user" "this" {
  host               = "%"
  plaintext_password = random_password.this.result
  user               = "shop"
}

resource "mysql_grant" "this" {
  database   = mysql_database.this.name
  host       = mysql_user.this.host
  privileges = ["SELECT", "INSERT", "UPDATE", "DELETE"]
  user       = mysql_user.this.user
}
