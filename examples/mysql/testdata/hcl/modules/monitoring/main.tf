# Corbel generated modules/monitoring/main.tf. Change the Go program, not this file.

resource "random_password" "this" {
  length = 24
}

module "east" {
  source = "./modules/east"

  providers = {
    mysql = mysql.east
  }

  password_result = random_password.this.result
}

module "west" {
  source = "./modules/west"

  providers = {
    mysql = mysql.west
  }

  password_result = random_password.this.result
}
