# Corbel generated versions.tf. Change the Go program, not this file.

terraform {
  required_version = ">= 1.11.0"

  required_providers {
    mysql = {
      source  = "registry.opentofu.org/corbel-iac/mysql"
      version = "~> 1.0"
    }

    random = {
      source  = "hashicorp/random"
      version = "~> 3.9"
    }
  }
}
