# Corbel generated providers.tf. Change the Go program, not this file.

provider "mysql" {
  alias = "east"

  endpoint = var.east_endpoint
  password = var.admin_password
  username = var.admin
}

provider "mysql" {
  alias = "west"

  endpoint = var.west_endpoint
  password = var.admin_password
  username = var.admin
}
