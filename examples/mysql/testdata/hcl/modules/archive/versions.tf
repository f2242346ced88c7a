# Corbel generated modules/archive/versions.tf. Change the Go program, not this file.

terraform {
  required_providers {
    mysql = {
      source                = "registry.opentofu.org/corbel-iac/mysql"
      configuration_aliases = [mysql.east, mysql.west]
    }
  }
}
