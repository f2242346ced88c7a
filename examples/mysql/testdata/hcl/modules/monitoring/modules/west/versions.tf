# Corbel generated modules/monitoring/modules/west/versions.tf. Change the Go program, not this file.

terraform {
  required_providers {
    mysql = {
      source = "registry.opentofu.org/corbel-iac/mysql"
    }
  }
}
