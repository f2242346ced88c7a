# Corbel generated versions.tf. Change the Go program, not this file.

terraform {
  required_version = ">= 1.11.0"

  required_providers {
    files = {
      source  = "registry.opentofu.org/corbel-iac/files"
      version = "~> 1.0"
    }
  }
}
